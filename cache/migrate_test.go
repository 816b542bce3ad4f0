package cache_test

import (
	"database/sql"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	client "github.com/redis/go-redis/v9"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/redis"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// format1SQLite makes an empty store of format 1, and returns a connection such as its server has.
func format1SQLite(t testing.TB, path string) *sql.DB {
	db := must(sql.Open("sqlite", path+"?_pragma=busy_timeout(10000)"))
	t.Cleanup(func() { db.Close() })
	must(db.Exec("PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL;" + string(must(os.ReadFile("sqlite/schema.sql")))))
	return db
}

func insertText(tx *sql.Tx, text cache.Text) {
	must(tx.Exec("INSERT INTO texts (id, slot, json) VALUES (?, ?, ?)", text.ID, text.Slot(), string(must(json.Marshal(text)))))
}

func setText(t testing.TB, old client.Cmdable, text cache.Text) {
	const script = `return redis.call('HSET', KEYS[1], ARGV[1], redis.call('HLEN', KEYS[1]) .. ' ' .. ARGV[2])`
	check(t, old.Eval(t.Context(), script, []string{"dsh-vision:texts:" + text.ID}, text.Slot(), must(json.Marshal(text))).Err())
}

// endDraining makes it long ago that a Redis store was migrated.
func endDraining(t testing.TB, server *testenv.Redis) {
	check(t, connect(t, server).Set(t.Context(), "dsh-vision:migrated", 1, 0).Err())
}

// oldServer writes as a server of format 1 does, before the migration or after it.
type oldServer struct {
	add  func(cache.Text)
	keep func(name string, expires time.Time)
}

func eachFormat1Store(t *testing.T, test func(t *testing.T, old oldServer, open func() cache.Store)) {
	t.Run("sqlite", func(t *testing.T) {
		t.Parallel()
		path := filepath.Join(t.TempDir(), "store.db")
		db := format1SQLite(t, path)
		test(t, oldServer{
			add: func(text cache.Text) {
				tx := must(db.Begin())
				insertText(tx, text)
				check(t, tx.Commit())
			},
			keep: func(name string, expires time.Time) {
				must(db.Exec("INSERT INTO blobs VALUES (?, '', 0, ?)", name, expires.UnixMilli()))
			},
		}, func() cache.Store { return must(sqlite.Open(path, quiet)) })
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		ctx, server := t.Context(), testenv.StartRedis(t)
		direct := connect(t, server)
		check(t, direct.Set(ctx, "dsh-vision:format", 1, 0).Err())
		test(t, oldServer{
			add: func(text cache.Text) { setText(t, direct, text) },
			keep: func(name string, expires time.Time) {
				check(t, direct.HSet(ctx, "dsh-vision:blob:"+name, "meta", "").Err(), direct.PExpireAt(ctx, "dsh-vision:blob:"+name, expires).Err())
			},
		}, func() cache.Store { return must(redis.Open(ctx, server.URL, "")) })
	})
}

// document is the text of image n as a PDF with one rendered page.
func document(n, page int, created time.Time) cache.Text {
	made := described(n, created, "")
	made.Body = framed(made.ID, "1 page", "## Page 1 of 1\n"+cache.PageHeading+imageID(page))
	return made
}

func TestFormat1IsListedByProcessesThatOpenItAtOnce(t *testing.T) {
	eachFormat1Store(t, func(t *testing.T, old oldServer, open func() cache.Store) {
		answer, pdf := described(1, at(50), "an answer"), document(4, 3, at(40))
		answer.Topic = "question"
		for _, text := range []cache.Text{described(1, at(10), "first"), described(2, at(20), "second"), described(3, at(30), "a chart"), pdf, answer} {
			old.add(text)
		}
		for _, name := range []string{imageID(2) + "/", imageID(3) + "/", imageID(5) + "/", imageID(5) + "/owner"} {
			old.keep("originals/"+name, time.Now().Add(time.Hour))
		}
		old.keep("uploads/"+imageID(9), time.Now().Add(time.Hour))

		caches := make([]*cache.Cache, 3)
		var opening sync.WaitGroup
		for i := range caches {
			opening.Go(func() {
				caches[i] = newCache(t, open(), quiet)
				must(caches[i].History(t.Context(), cache.Query{}))
			})
		}
		opening.Wait()
		c := caches[0]
		wantFound(t, c, "", 5, 1, 4, 2)
		wantFound(t, c, "chart", 3)
		if texts := c.Load(t.Context(), pdf.ID); !slices.Equal(texts, []cache.Text{pdf, cache.NewPageLink(pdf.ID, pdf.Digest, imageID(3))}) {
			t.Errorf("the document has %+v", texts)
		}

		// The old server drains.
		fillSegment(t, c)
		wantFound(t, c, "late")
		late := described(2, at(20), "a late answer")
		late.Topic = "question"
		for _, text := range []cache.Text{late, described(6, at(60), "a late page"), document(7, 6, at(70))} {
			old.add(text)
		}
		wantFound(t, c, "late", 6, 2)
		if ids := idsOf(history(t, c, "", 500)); slices.Contains(ids, imageID(6)) || !slices.Contains(ids, imageID(7)) {
			t.Error("of a late document and its page, only the document is listed")
		}
	})
}

func TestAMigrationThatIsCutShortGoesOn(t *testing.T) {
	const images = 450
	eachFormat1Store(t, func(t *testing.T, old oldServer, open func() cache.Store) {
		for n := range images {
			old.add(described(n, at(n), "some words"))
		}
		for range 3 {
			store := open()
			must(store.Index(t.Context()))
			check(t, store.Close())
		}
		if found := history(t, newCache(t, open(), quiet), "words", 100); len(found) != images {
			t.Errorf("%d of %d are found", len(found), images)
		}
	})
}

func TestTheReleasedStoresAreListedAndSearched(t *testing.T) {
	released := func(name string) (copied string) {
		copied = filepath.Join(t.TempDir(), filepath.Base(name))
		testenv.Write(t, copied, string(testenv.Fixture(t, name)))
		return copied
	}
	server := testenv.StartRedis(t, "--dir", filepath.Dir(released("stores/format-1/dump.rdb")), "--appendonly", "no")
	shared := must(redis.Open(t.Context(), server.URL, ""))
	endDraining(t, server)
	for _, store := range []cache.Store{must(sqlite.Open(released("stores/format-1/store.db"), quiet)), shared} {
		c := newCache(t, store, quiet)
		all, found := history(t, c, "", 9), history(t, c, "噪点 SQUARE", 9)
		if len(all) != 1 || len(found) != 1 || all[0].Seen.UnixMicro() != all[0].Texts[0].Created.UnixMicro() {
			t.Errorf("listed %v, and found %v", all, found)
		}
	}
	if left := connect(t, server).Keys(t.Context(), "dsh-vision:migrated*").Val(); len(left) > 0 {
		t.Errorf("the migration left %q", left)
	}

	c := newCache(t, must(sqlite.Open(released("homes/format-1/dsh-vision/store.db"), quiet)), quiet)
	pages := history(t, c, "第3", 9)
	if all := idsOf(history(t, c, "", 9)); len(all) != 4 || len(pages) != 2 || !slices.Contains(all, pages[0].ID) || slices.Contains(all, pages[1].ID) {
		t.Errorf("listed %v; the document and its page are %v", all, idsOf(pages))
	}
}

func TestAStoreThatCannotBeMigratedYetStillServesItsTexts(t *testing.T) {
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "store.db")
	old := format1SQLite(t, path)
	tx := must(old.Begin())
	insertText(tx, described(1, at(1), "kept"))
	check(t, tx.Commit())
	must(old.Exec("CREATE TABLE vacated (a)")) // it fails the migration, as a full disk would

	store := must(sqlite.Open(path, quiet))
	c := newCache(t, store, quiet)
	if texts := c.View(ctx).Texts(ctx, imageID(1)); len(texts) != 1 || add(store, described(2, at(2), "early")) == nil {
		t.Fatalf("got %v, or a write went into the old format", texts)
	}
	must(old.Exec("DROP TABLE vacated"))
	check(t, add(store, described(2, at(2), "new")))
	if page := must(c.History(ctx, cache.Query{})); len(page.Records) != 2 {
		t.Errorf("listed: %v", page)
	}
}
