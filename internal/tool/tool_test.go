package tool

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// user has a home, a temporary folder and a folder elsewhere, all under root.
type user struct {
	*testing.T
	root    string
	vision  *fake.Vision
	session *mcp.ClientSession
}

func newUser(t *testing.T, yaml string, options Options) *user {
	u := &user{T: t, root: t.TempDir(), vision: fake.NewVision(t, "openai")}
	t.Setenv("HOME", u.path("home"))
	t.Setenv("TMPDIR", u.path("tmp"))
	t.Setenv("OLLAMA_HOST", testenv.Nowhere)
	t.Setenv("VISION_KEY", u.vision.Key)
	sources := settings.Sources{Home: dsh.Home(u.path("home/.dsh"))}
	testenv.Write(t, sources.File(), strings.ReplaceAll(yaml, "$ROOT", u.root)+fmt.Sprintf(
		"\nroutes: {default: {upstream: %q}}\ndescribers: [{baseURL: %q, model: %q, apiKeyEnv: VISION_KEY}]", testenv.Nowhere, u.vision.URL, u.vision.Model))
	a, err := app.Open(t.Context(), app.Options{Sources: sources, Log: slog.New(slog.DiscardHandler)})
	u.check(err)
	t.Cleanup(func() { a.Close() })

	options.Files, options.App = true, func() (*app.App, error) { return a, nil }
	near, far := mcp.NewInMemoryTransports()
	_, err = NewServer(options).Connect(t.Context(), far, nil)
	u.check(err)
	u.session, err = mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), near, nil)
	u.check(err)
	t.Cleanup(func() { u.session.Close() })
	return u
}

func (u *user) check(err error) {
	u.Helper()
	if err != nil {
		u.Fatal(err)
	}
}

func (u *user) path(name string) string { return filepath.Join(u.root, name) }

func (u *user) image(name string) string {
	testenv.Write(u, u.path(name), string(testenv.PNG(uint64(len(name)), 64)))
	return u.path(name)
}

func (u *user) see(arguments Arguments) (text string, failed bool) {
	result, err := u.session.CallTool(u.Context(), &mcp.CallToolParams{Name: "see_image", Arguments: arguments})
	u.check(err)
	return result.Content[0].(*mcp.TextContent).Text, result.IsError
}

func (u *user) wantText(arguments Arguments, want string) {
	u.Helper()
	if text, failed := u.see(arguments); failed || !strings.Contains(text, want) {
		u.Errorf("%+v: got %s", arguments, text)
	}
}

func (u *user) wantError(arguments Arguments, want string) {
	u.Helper()
	if text, failed := u.see(arguments); !failed || !strings.Contains(text, want) || strings.Contains(text, "\n") {
		u.Errorf("%+v: got %s", arguments, text)
	}
}

func TestItReadsOnlyImagesAndOnlyFromAllowedFolders(t *testing.T) {
	u := newUser(t, "", Options{})
	outside, hidden := u.image("elsewhere/a.png"), u.image("home/.ssh/b.png")
	testenv.Write(t, u.path("home/notes.png"), "a password")
	u.check(os.Symlink(outside, u.path("home/link.png")))
	u.check(os.Symlink(filepath.Dir(hidden), u.path("home/keys")))
	for path, want := range map[string]string{
		outside: "allowedImageDirs", hidden: "allowedImageDirs", u.path("elsewhere/absent.png"): "allowedImageDirs",
		u.path("home/link.png"): "pass the id", u.path("home/keys/b.png"): "allowedImageDirs", u.path("home") + "/../elsewhere/a.png": "allowedImageDirs",
		"a.png": "absolute", u.path("home/absent.png"): "there is no file", u.path("home"): "not a file", u.path("home/notes.png"): "notes.png: ",
	} {
		u.wantError(Arguments{FilePath: path}, want)
	}
	if u.vision.Calls() > 0 {
		t.Error("something was sent")
	}
	u.image("home/work/c.png")
	u.wantText(Arguments{FilePath: "~/work/c.png"}, "fake description")
	u.wantText(Arguments{FilePath: u.image("tmp/d.png")}, "fake description")
}

func TestProjectsAreOpenWhereverTheyAre(t *testing.T) {
	u := newUser(t, "", Options{})
	started := u.image("srv/started/a.png")
	t.Chdir(filepath.Dir(started))
	u.image("srv/repository/.git/HEAD")
	u.image("home/.config/dotfiles/.git/HEAD")
	for _, path := range []string{started, u.image("srv/repository/docs/b.png"), u.image("home/app/.playwright-mcp/page.png")} {
		u.wantText(Arguments{FilePath: path}, "fake description")
	}
	u.wantError(Arguments{FilePath: u.image("srv/other/c.png")}, "allowedImageDirs")
	u.wantError(Arguments{FilePath: u.image("home/.config/dotfiles/d.png")}, "allowedImageDirs")

	t.Chdir(u.root) // which holds home too
	u.wantError(Arguments{FilePath: u.path("srv/other/c.png")}, "allowedImageDirs")
}

func TestAPathAsItIsTypedOrPasted(t *testing.T) {
	u := newUser(t, "", Options{})
	u.image("home/Cafe\u0301 shots/Screenshot at 9.41.07\u202fAM.png")
	typed := u.path("home/Café shots/Screenshot at 9.41.07 AM.png")
	for _, path := range []string{typed, strings.ReplaceAll(typed, " ", `\ `), (&url.URL{Scheme: "file", Path: typed}).String()} {
		u.wantText(Arguments{FilePath: path}, "fake description 1")
	}
	u.wantError(Arguments{FilePath: "file://" + u.image("home/.ssh/a.png")}, "allowedImageDirs")
}

func TestAQuestionOfATextPDFNeedsNoCall(t *testing.T) {
	u := newUser(t, "", Options{Timeout: time.Hour}) // the first PDF compiles its engine
	path := u.path("home/a.pdf")
	testenv.Write(t, path, string(testenv.PDF(testenv.PDFText("Revenue rose"), testenv.PDFText("Costs fell"), testenv.PDFText("Staff stayed"))))
	u.wantText(Arguments{FilePath: path, Question: "Why?"}, "Staff stayed")
	if text, _ := u.see(Arguments{FilePath: path, Question: "Why?", Pages: "2"}); !strings.Contains(text, "Costs fell") || strings.Contains(text, "Revenue") || u.vision.Calls() > 0 {
		t.Errorf("after %d calls: %s", u.vision.Calls(), text)
	}
	u.wantText(Arguments{FilePath: path, Question: "Why?", Pages: "2", Region: "0,0,1,1"}, "fake description 1")
	u.wantText(Arguments{FilePath: path, Task: "measure", Pages: "3", Region: "5,5"}, "Page 3:\n<image_content")
}

func TestTheSchemaOffersPathsOnlyWhereTheyAreRead(t *testing.T) {
	for _, files := range []bool{true, false} {
		encoded, _ := json.Marshal(schema(files))
		if offers := strings.Contains(strings.ReplaceAll(string(encoded)+description, "file_path", ""), "path"); offers != files {
			t.Errorf("with files %t: %s", files, encoded)
		}
		for _, task := range analyze.Tasks {
			if !strings.Contains(string(encoded), string(task)) {
				t.Errorf("%s is not offered", task)
			}
		}
	}
}

func TestAllowedImageDirsReplacesTheDefault(t *testing.T) {
	u := newUser(t, "allowedImageDirs: [$ROOT/elsewhere]", Options{})
	u.wantText(Arguments{FilePath: u.image("elsewhere/.cache/a.png")}, "fake description")
	u.wantError(Arguments{FilePath: u.image("home/a.png")}, "allowedImageDirs")
}

func TestQuestionsByID(t *testing.T) {
	u := newUser(t, "", Options{})
	path := u.image("home/a.png")
	u.wantText(Arguments{FilePath: path}, "fake description 1")
	data, _ := os.ReadFile(path)
	id := describe.NewImage(data).ID()

	u.wantText(Arguments{FilePath: id, Question: "What colour?", Region: "0,0,0.5,1"}, "fake description 2")
	u.wantText(Arguments{FilePath: id, CompareWith: u.image("home/other.png")}, "fake description 3")
	u.wantText(Arguments{FilePath: id}, "fake description 1")
	if calls := u.vision.Requests(); len(calls) != 3 || !strings.Contains(calls[1].Prompt, "What colour?") || calls[1].Images[0].Width != 32 || len(calls[2].Images) != 2 {
		t.Errorf("%d calls", len(calls))
	}

	u.wantError(Arguments{FilePath: "img_0000000000000000"}, "no image has the id")
	u.wantError(Arguments{FilePath: id, Task: "paint"}, "choose one of glance")
	u.wantError(Arguments{FilePath: id, Region: "0,0,0.5,2"}, "fractions")
	u.wantError(Arguments{FilePath: id, Region: "70,0,2,2"}, "which is 64x64")
}

func TestSlowWorkGoesOnSoThatTheSameCallSucceeds(t *testing.T) {
	u, release := newUser(t, "", Options{Timeout: 50 * time.Millisecond}), make(chan struct{})
	u.vision.Respond(func(fake.Call) fake.Answer { <-release; return fake.Answer{} })
	question := Arguments{FilePath: u.image("home/a.png"), Question: "Why?"}
	u.wantError(question, "make the same call again")
	close(release)
	testenv.Eventually(t, "the call succeeds", func() bool { _, failed := u.see(question); return !failed })
	if u.vision.Calls() != 1 {
		t.Errorf("%d calls", u.vision.Calls())
	}
}

func TestMinimalListsNoTool(t *testing.T) {
	u := newUser(t, "", Options{Minimal: true})
	if list, err := u.session.ListTools(t.Context(), nil); err != nil || list.Tools == nil || len(list.Tools) > 0 {
		t.Errorf("got %+v, %v", list, err)
	}
}
