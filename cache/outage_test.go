package cache_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	client "github.com/redis/go-redis/v9"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/redis"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func connect(t testing.TB, server *testenv.Redis) *client.Client {
	direct := client.NewClient(must(client.ParseURL(server.URL)))
	t.Cleanup(func() { direct.Close() })
	return direct
}

func awaitRecovery(t *testing.T, c *cache.Cache) {
	t.Helper()
	testenv.Eventually(t, "the store works again", func() bool { return c.Outage() == nil })
}

func TestGoingOnWhileRedisIsDown(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), testenv.StartRedis(t)
	var log testenv.Output
	c := newCache(t, must(redis.Open(ctx, server.URL, "")), logTo(&log))
	check(t, c.Add(ctx, cache.Fence{}, text("before", "m", "from before")))
	remembered(c, "before")

	server.Kill()
	check(t, c.Add(ctx, c.View(ctx).Fence("during"), text("during", "m", "meanwhile")))
	if body(c, "before") != "from before" || body(c, "during") != "meanwhile" || strings.Count(log.String(), "the store is failing") != 1 {
		t.Errorf("got %q and %q, with the log:\n%s", body(c, "before"), body(c, "during"), log.String())
	}

	server.Restart(t)
	awaitRecovery(t, c)
	if got := body(newCache(t, must(redis.Open(ctx, server.URL, "")), quiet), "during"); got != "meanwhile" {
		t.Errorf("the store has %q", got)
	}
}

func TestReplicasAgreeAfterRedisIsFlushed(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), testenv.StartRedis(t)
	one, other := newCache(t, must(redis.Open(ctx, server.URL, "")), quiet), newCache(t, must(redis.Open(ctx, server.URL, "")), quiet)
	for _, words := range []string{"first", "second", "third"} {
		check(t, connect(t, server).FlushAll(ctx).Err(), one.Add(ctx, one.View(ctx).Fence("a"), text("a", "m", words)))
		if got := remembered(other, "a"); got != words {
			t.Errorf("got %q, want %q", got, words)
		}
	}
}

func TestAFullRedisIsOneOutageWithItsRealCause(t *testing.T) {
	t.Parallel()
	ctx, server := t.Context(), testenv.StartRedis(t, "--maxmemory", "3mb", "--maxmemory-policy", "noeviction")
	var log testenv.Output
	c := newCache(t, must(redis.Open(ctx, server.URL, "")), logTo(&log))
	bucket := c.Bucket("s", 1<<30)
	// Small writes go on succeeding after large ones have begun to fail.
	for i := range 12 {
		_ = bucket.Put(ctx, cache.Fence{}, cache.BlobInfo{Name: fmt.Sprint(i), Expires: time.Now().Add(time.Hour)}, make([]byte, 700<<10))
		check(t, c.Add(ctx, cache.Fence{}, text(fmt.Sprint(i), "m", "small")))
		time.Sleep(200 * time.Millisecond)
	}
	if lines := log.String(); strings.Count(lines, "\n") != 1 || !strings.Contains(lines, "maxmemory") {
		t.Errorf("the log has:\n%s", lines)
	}

	// Clearing is the way out, so it must work even then.
	check(t, connect(t, server).ConfigSet(ctx, "maxmemory", "1").Err(), c.Clear(ctx), connect(t, server).ConfigSet(ctx, "maxmemory", "64mb").Err())
	awaitRecovery(t, c)
}

func TestRedisRewritesItsAppendOnlyFileAfterAPurge(t *testing.T) {
	t.Parallel()
	ctx, dir := t.Context(), t.TempDir()
	server := testenv.StartRedis(t, "--dir", dir, "--rdbcompression", "no")
	c := newCache(t, must(redis.Open(ctx, server.URL, "")), quiet)
	check(t, c.Add(ctx, cache.Fence{}, text("a", "m", "the secret")))
	testenv.Eventually(t, "the file has it", func() bool { return testenv.FileHolding(t, dir, "the secret") != "" })
	check(t, c.Clear(ctx))
	if remains := must(c.Purge(ctx)); !strings.Contains(remains, "backup") {
		t.Errorf("it says %q", remains)
	}
	testenv.Eventually(t, "the file is rid of it", func() bool { return testenv.FileHolding(t, dir, "the secret") == "" })
}

func TestADeletedFileIsNoticedByEveryProcess(t *testing.T) {
	t.Parallel()
	for _, deleted := range []string{"store.db", "."} {
		ctx, dir := t.Context(), filepath.Join(t.TempDir(), "state")
		open := func() *cache.Cache {
			return newCache(t, must(sqlite.Open(filepath.Join(dir, "store.db"), quiet)), quiet)
		}
		one, other := open(), open()
		check(t, one.Add(ctx, cache.Fence{}, text("old", "m", "old")))
		remembered(other, "old")

		check(t, os.RemoveAll(filepath.Join(dir, deleted)), one.Add(ctx, cache.Fence{}, text("new", "m", "new")))
		for _, c := range []*cache.Cache{other, one, open()} {
			if body(c, "old") != "" || body(c, "new") != "new" || c.Check(ctx) != nil {
				t.Errorf("without %s: %q, %q, %v", deleted, body(c, "old"), body(c, "new"), c.Check(ctx))
			}
		}
	}
}

func TestAStoreThatDoesNotOpenIsUsedOnceItDoes(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "store.db")
	testenv.Write(t, filepath.Join(path, "in the way"), "")
	var log testenv.Output
	c := newCache(t, must(sqlite.Open(path, quiet)), logTo(&log))
	for _, id := range []string{"kept", "forgotten"} {
		check(t, c.Add(ctx, c.View(ctx).Fence(id), text(id, "m", id)))
	}
	if body(c, "kept") != "kept" || !strings.Contains(log.String(), "can be written to") {
		t.Errorf("got %q, with the log:\n%s", body(c, "kept"), log.String())
	}

	// A command gets at the store before the server has tried it again.
	elsewhere := filepath.Join(t.TempDir(), "store.db")
	command := must(sqlite.Open(elsewhere, quiet))
	must(command.Bury(ctx, "forgotten"))
	check(t, command.Close(), os.RemoveAll(path), os.Rename(elsewhere, path))
	awaitRecovery(t, c)
	later := newCache(t, must(sqlite.Open(path, quiet)), quiet)
	if body(later, "kept") != "kept" || body(later, "forgotten")+body(c, "forgotten") != "" {
		t.Errorf("the store has %q and %q", body(later, "kept"), body(later, "forgotten"))
	}
}

// SQLite moves rows between pages as its trees change, and may leave the old copies in the free space.
func TestNothingThatIsPurgedStaysInTheFile(t *testing.T) {
	t.Parallel()
	ctx, dir, random := t.Context(), t.TempDir(), rand.New(rand.NewPCG(1, 2))
	store := must(sqlite.Open(filepath.Join(dir, "store.db"), quiet))
	defer store.Close()
	var live []cache.Text
	for round := range 12 {
		for range 60 {
			id := fmt.Sprintf("secret-%016x", random.Uint64())
			words := strings.Repeat(id, 1+random.IntN(100))
			live = append(live, text(id, "m", words))
			blob := cache.BlobInfo{Name: id, Expires: time.Now().Add(time.Hour)}
			check(t, add(store, live[len(live)-1]), store.PutBlob(ctx, cache.Fence{}, blob, []byte(strings.Repeat(words, 1+random.IntN(5)))))
		}
		random.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
		gone := live[:40]
		live = live[40:]
		for _, text := range gone {
			check(t, store.DeleteTexts(ctx, text), store.DeleteBlobs(ctx, text.ID))
		}
		must(store.Purge(ctx))
		for _, text := range gone {
			if file := testenv.FileHolding(t, dir, text.ID); file != "" {
				t.Errorf("round %d: %s holds %s", round, file, text.ID)
			}
		}
	}
}
