package cache_test

import (
	"bytes"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	client "github.com/redis/go-redis/v9"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/cache/redis"
	"github.com/dsh-vision/dsh-vision/cache/sqlite"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestANewerSQLiteStoreIsRefusedAndLeftAlone(t *testing.T) {
	path := filepath.Join(t.TempDir(), "store.db")
	db := must(sql.Open("sqlite", path))
	must(db.Exec("CREATE TABLE future (a); PRAGMA user_version = 3"))
	check(t, db.Close())
	before := must(os.ReadFile(path))
	if _, err := sqlite.Open(path, quiet); !errors.Is(err, cache.ErrNewerFormat) || !bytes.Equal(before, must(os.ReadFile(path))) {
		t.Errorf("got %v", err)
	}
}

func TestANewerRedisStoreIsRefusedAndLeftAlone(t *testing.T) {
	ctx, server := t.Context(), testenv.StartRedis(t)
	direct := client.NewClient(must(client.ParseURL(server.URL)))
	defer direct.Close()
	check(t, direct.Set(ctx, "dsh-vision:format", 3, 0).Err())
	if _, err := redis.Open(ctx, server.URL, ""); !errors.Is(err, cache.ErrNewerFormat) || direct.Get(ctx, "dsh-vision:format").Val() != "3" {
		t.Errorf("got %v", err)
	}
}

func TestAWrongRedisPasswordIsNamedButNotShown(t *testing.T) {
	server := testenv.StartRedis(t, "--requirepass", "right")
	if _, err := redis.Open(t.Context(), server.URL, "hunter2"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
	check(t, must(redis.Open(t.Context(), server.URL, "right")).Close())
}

func TestAFileThatIsNoStoreIsSetAside(t *testing.T) {
	path, junk := filepath.Join(t.TempDir(), "store.db"), strings.Repeat("not a database ", 500)
	testenv.Write(t, path, junk)
	store := must(sqlite.Open(path, quiet))
	defer store.Close()
	check(t, add(store, text("a", "m", "works")))
	if aside := must(filepath.Glob(path + ".damaged-*")); len(aside) != 1 || string(must(os.ReadFile(aside[0]))) != junk {
		t.Errorf("set aside: %q", aside)
	}
	if mode := must(os.Stat(path)).Mode().Perm(); mode != 0o600 {
		t.Errorf("the store's mode is %v", mode)
	}
}

func TestDamageMetLaterIsSetAsideAndMostTextsSurvive(t *testing.T) {
	const texts, page = 200, 4096
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "store.db")
	store := must(sqlite.Open(path, quiet))
	for i := range texts {
		check(t, add(store, text(fmt.Sprint(i), "m", fmt.Sprintf("<%d>%s", i, strings.Repeat("x", 900)))))
	}
	check(t, store.Close())
	file := must(os.ReadFile(path))
	middle := bytes.Index(file, bytes.Trim(must(json.Marshal("<100>")), `"`)) / page * page
	copy(file[middle:], bytes.Repeat([]byte{0xff}, page))
	testenv.Write(t, path, string(file))

	store = must(sqlite.Open(path, quiet))
	if _, err := store.Texts(ctx, "100"); err == nil || !strings.Contains(err.Error(), "malformed") {
		t.Fatalf("got %v", err)
	}
	c := newCache(t, store, quiet)
	if left := must(store.CountTexts(ctx)); left < texts-5 || left == texts || len(must(filepath.Glob(path+".damaged-*"))) == 0 {
		t.Errorf("%d of %d texts are left", left, texts)
	}

	if listed, found := history(t, c, "", texts), history(t, c, "<199>", 1); len(listed) != must(store.CountTexts(ctx)) || len(found) != 1 {
		t.Errorf("%d are listed, and %d found", len(listed), len(found))
	}

	must(store.Purge(ctx))
	if aside := must(filepath.Glob(path + ".damaged-*")); aside != nil {
		t.Errorf("a purge left %q", aside)
	}
}
