package server

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
)

// Each folder of testdata/stores was written by the release that introduced its
// format, and is never changed. To add one, name it in NEW_STORE and run this test.

// stored is settings under which a text can only come from the store, and no original is added.
const stored = "describers: []\noriginals: {keep: false}\n" + noOCR

func TestEveryReleasedStoreOpensWhole(t *testing.T) {
	if name := os.Getenv("NEW_STORE"); name != "" {
		writeStoreFixture(t, testenv.Path("testdata/stores/"+name))
	}
	folders, _ := filepath.Glob(testenv.Path("testdata/stores/*"))
	if len(folders) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, folder := range folders {
		read := func(name string) string { return string(testenv.Fixture(t, "stores/"+filepath.Base(folder)+"/"+name)) }
		check := func(r *rig, manifest gjson.Result) {
			image := []byte(read("image.png"))
			id := describe.NewImage(image).ID()
			if kept, err := r.app.Current().Originals.List(r.Context()); len(kept) != 1 {
				r.Errorf("%d originals are kept: %v", len(kept), err)
			}
			r.wantListed("", image)
			r.wantListed("噪点 SQUARE", image)
			for _, part := range []object{inline(image), byID(manifest.Get("upload").Str)} {
				if told := r.told(chat(part)); told != manifest.Get("told").Str {
					r.Errorf("the text is now: %s", told)
				}
			}
			if original, err := r.app.Current().Originals.Read(r.Context(), id); string(original) != string(image) {
				r.Errorf("the original: %v", err)
			}
		}
		t.Run(filepath.Base(folder)+"/sqlite", func(t *testing.T) {
			check(start(t, stored, func(r *rig) {
				testenv.Write(t, filepath.Join(settings.StateDir(r.home), "store.db"), read("store.db"))
			}), gjson.Parse(read("sqlite.json")))
		})
		t.Run(filepath.Base(folder)+"/redis", func(t *testing.T) {
			dir := t.TempDir()
			testenv.Write(t, filepath.Join(dir, "dump.rdb"), read("dump.rdb"))
			server := testenv.StartRedis(t, "--dir", dir, "--appendonly", "no")
			check(start(t, stored+"store: "+server.URL+"\n"), gjson.Parse(read("redis.json")))
		})
	}
}

func writeStoreFixture(t *testing.T, folder string) {
	image, dir := testenv.PNG(0, 32), t.TempDir()
	fill := func(kind, yaml string) *rig {
		r := start(t, oneDescriber+"originals: {maxIdle: 590000h}\n"+yaml)
		r.vision.Always(fake.Described("噪点, in a square"))
		id := gjson.Get(r.uploadFor(67*365*24*time.Hour, "/files", "a.png", image).body, "id").Str
		testenv.Write(t, filepath.Join(folder, kind+".json"), toJSON(object{"upload": id, "told": r.told(chat(byID(id)))})+"\n")
		return r
	}
	save := func(name, from string) {
		data, err := os.ReadFile(from)
		if err != nil {
			t.Fatal(err)
		}
		testenv.Write(t, filepath.Join(folder, name), string(data))
	}
	testenv.Write(t, filepath.Join(folder, "image.png"), string(image))

	embedded := fill("sqlite", "")
	embedded.restart() // closing folds the journal into the file
	save("store.db", embedded.app.StorePath())

	server := testenv.StartRedis(t, "--dir", dir)
	shared := fill("redis", fmt.Sprintf("store: %s\n", server.URL))
	direct := redis.NewClient(&redis.Options{Addr: strings.TrimPrefix(server.URL, "redis://")})
	defer direct.Close()
	shared.check(direct.Save(t.Context()).Err())
	save("dump.rdb", filepath.Join(dir, "dump.rdb"))
}
