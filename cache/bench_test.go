package cache_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/redis"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const benchImages = 100_000

// corpus makes descriptions of 1 to 2 kB from Go's own source and, for every third, from
// Chinese text: the file that CHINESE_TEXT names, or else the Chinese README.
type corpus struct {
	code, chinese []string
	random        *rand.Rand
}

func newCorpus(b *testing.B) *corpus {
	c := &corpus{random: rand.New(rand.NewPCG(1, 2))}
	c.chinese = strings.Split(string(must(os.ReadFile(cmp.Or(os.Getenv("CHINESE_TEXT"), testenv.Path("README.zh.md"))))), "\n")
	root := strings.TrimSpace(string(must(exec.CommandContext(b.Context(), "go", "env", "GOROOT").Output())))
	for _, pattern := range []string{"src/*/*.go", "src/*/*/*.go"} {
		for _, file := range must(filepath.Glob(filepath.Join(root, pattern))) {
			c.code = append(c.code, strings.Split(string(must(os.ReadFile(file))), "\n")...)
		}
	}
	return c
}

func (c *corpus) passage(lines []string, size int) string {
	var passage strings.Builder
	for i := c.random.IntN(len(lines)); passage.Len() < size; i++ {
		fmt.Fprintf(&passage, "%.200s\n", strings.TrimSpace(lines[i%len(lines)]))
	}
	return passage.String()
}

func (c *corpus) text(n int) cache.Text {
	size := 500 + c.random.IntN(500)
	second := c.code
	if n%3 == 0 {
		second = c.chinese
	}
	// A few words have a known spread: in all, in alternate ones, in the oldest tenth, in one.
	content := "Summary: " + []string{"breakfast", "luncheon"}[n%2] + "\n" + c.passage(c.code, size) + c.passage(second, size)
	if n < benchImages/10 {
		content += " bygone"
	}
	if n == 7 {
		content += " sk-live-4eC39HqLyjWD"
	}
	return described(n, at(n), content)
}

// BenchmarkHistory begins with a store of format 1, and logs what its migration takes.
func BenchmarkHistory(b *testing.B) {
	b.Run("sqlite", func(b *testing.B) {
		path, texts := filepath.Join(b.TempDir(), "store.db"), newCorpus(b)
		old := format1SQLite(b, path)
		tx := must(old.Begin())
		for n := range benchImages {
			insertText(tx, texts.text(n))
		}
		check(b, tx.Commit(), old.Close())
		b.Logf("format 1: %d MB", must(os.Stat(path)).Size()>>20)
		benchmarkHistory(b, func() cache.Store { return must(sqlite.Open(path, quiet)) })
		b.Logf("format 2: %d MB", must(os.Stat(path)).Size()>>20)
	})
	b.Run("redis", func(b *testing.B) {
		server, texts := testenv.StartRedis(b, "--appendonly", "no"), newCorpus(b)
		old := connect(b, server).Pipeline()
		old.Set(b.Context(), "dsh-vision:format", 1, 0)
		for n := range benchImages {
			setText(b, old, texts.text(n))
			if old.Len() == 1000 || n == benchImages-1 {
				must(old.Exec(b.Context()))
			}
		}
		benchmarkHistory(b, func() cache.Store {
			store := must(redis.Open(b.Context(), server.URL, ""))
			endDraining(b, server)
			return store
		})
	})
}

func benchmarkHistory(b *testing.B, open func() cache.Store) {
	ctx := b.Context()
	timed := func(name string, do func()) {
		began := time.Now()
		do()
		b.Logf("%s: %v", name, time.Since(began).Round(time.Millisecond))
	}
	var c *cache.Cache
	timed("open", func() { c = cache.New(open(), quiet) })
	defer c.Close()
	timed("first page", func() { must(c.History(ctx, cache.Query{})) })
	timed("first search", func() { must(c.History(ctx, cache.Query{Words: "summary"})) })

	deep := cache.Query{Limit: benchImages / 10}
	for range 9 {
		deep.After = must(c.History(ctx, deep)).Next
	}
	for _, search := range []struct{ name, words, after string }{
		{"first page", "", ""},
		{"deep page", "", deep.After},
		{"in all", "summary", ""},
		{"in all, deep", "summary", deep.After},
		{"in one old", "sk-live-4eC39", ""},
		{"in many old", "bygone", ""},
		{"absent", "NullPointerException", ""},
		{"absent, of common parts", "returnerror", ""},
		{"never together", "breakfast luncheon", ""},
		{"sentence", "the connection is closed before the request returns an error", ""},
		{"one letter", "e", ""},
		{"two digits", "42", ""},
		{"one character", "错", ""},
		{"two characters", "报错", ""},
		{"Chinese", "无法打开文件", ""},
		{"Chinese, absent", "文件错误无法", ""},
		{"id", imageID(7)[:10], ""},
	} {
		b.Run(search.name, func(b *testing.B) {
			var page cache.HistoryPage
			for b.Loop() {
				page = must(c.History(ctx, cache.Query{Words: search.words, After: search.after}))
			}
			b.ReportMetric(float64(len(page.Records)), "records")
		})
	}

	timed("forget and purge", func() {
		must(c.DeleteTexts(ctx, func(text cache.Text) bool { return text.ID == imageID(7) }))
		must(c.Unlist(ctx, imageID(7)))
		timed("purge", func() { must(c.Purge(ctx)) })
	})
}

func BenchmarkSeeATurnOf600(b *testing.B) {
	c := cache.New(must(sqlite.Open(filepath.Join(b.TempDir(), "store.db"), quiet)), quiet)
	defer c.Close()
	turn := make([]cache.Sighting, 600)
	for n := range turn {
		turn[n] = cache.Sighting{ID: imageID(n), Seen: at(n), Served: cache.Served{Route: "route", Source: "m", Cached: true}}
	}
	view := c.View(b.Context())
	for b.Loop() {
		view.See(turn...)
	}
}

func BenchmarkAdd(b *testing.B) {
	c, texts := cache.New(must(sqlite.Open(filepath.Join(b.TempDir(), "store.db"), quiet)), quiet), newCorpus(b)
	defer c.Close()
	for n := 0; b.Loop(); n++ {
		check(b, c.Add(b.Context(), c.View(b.Context()).Fence(imageID(n)), texts.text(n)))
	}
}
