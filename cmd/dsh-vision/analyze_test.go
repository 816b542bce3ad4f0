package main

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestAnalyzeShowsWhatTheProxyServes(t *testing.T) {
	m, image := newMachine(t, ""), testenv.PNG(1, 64)
	printed := m.prints("fake description 1", "analyze", "--", m.file("-odd name.png", image))
	if told := m.forwarded(m.serve(), history(image)).Text; !strings.Contains(told, strings.TrimSpace(printed)) {
		t.Errorf("analyze printed %s, but the model is told %s", printed, told)
	}
	m.prints(printed, "analyze", describe.NewImage(image).ID())

	piped := m.command("analyze")
	piped.Stdin = bytes.NewReader(image)
	if stdout, stderr, _ := outputs(piped); stdout != printed || !strings.Contains(stderr, "from the cache") {
		t.Errorf("from standard input: %s%s", stdout, stderr)
	}
	m.wantCalls(1)
}

func TestAnswersAreCachedApartFromTheDescription(t *testing.T) {
	m := newMachine(t, "")
	file := m.file("a.png", testenv.PNG(1, 64))
	queries := [][]string{{"--instructions", "Why?"}, {"--instructions", "How?"}, {"--depth", "quick"}, {"--region", "the dialog"}}
	for _, task := range []string{"ocr", "slide_review", "figure_semantics", "caption_grounding", "flowchart_extract"} {
		queries = append(queries, []string{"--task", task})
	}
	var prompts []string
	for i, query := range append(queries, nil) {
		args := append([]string{"analyze", file}, query...)
		m.prints(m.prints("fake description", args...), args...)
		m.wantCalls(i + 1)
		if prompt := m.vision.Requests()[i].Prompt; slices.Contains(prompts, prompt) {
			t.Errorf("%q has no prompt of its own", query)
		} else {
			prompts = append(prompts, prompt)
		}
	}
}

func TestARegionIsCutAtFullResolution(t *testing.T) {
	m := newMachine(t, "")
	m.prints("region 0.5,0,0.25,0.5", "analyze", "--task", "region", "--region", "0.5,0,0.25,0.5", m.file("wide.png", testenv.Page(4000, 2000)))
	if sent := m.vision.Requests()[0].Images[0]; sent.Width != 1000 || sent.Height != 1000 {
		t.Errorf("sent %dx%d", sent.Width, sent.Height)
	}
}

func TestCompareSendsImagesTogether(t *testing.T) {
	m := newMachine(t, "")
	files := []string{m.file("a.png", testenv.PNG(1, 64)), m.file("b.png", testenv.PNG(2, 40))}
	m.prints("fake description 1", append([]string{"analyze", "--task", "compare"}, files...)...)
	if sent := m.vision.Requests()[0].Images; len(sent) != 2 || sent[0].Width != 64 || sent[1].Width != 40 {
		t.Errorf("sent %d images", len(sent))
	}

	m.configure("describers: [{preset: glm, $EYES}]") // it takes one image a call
	m.prints("fake description 2", append([]string{"analyze", "--task", "compare", "--instructions", "Which is larger?"}, files...)...)
	if sent := m.vision.Requests()[1].Images; len(sent) != 1 || sent[0].Height <= 64+40 {
		t.Errorf("sent %d images", len(sent))
	}
}

func TestJSONEvidence(t *testing.T) {
	m := newMachine(t, "")
	m.vision.Always(fake.Answer{Text: "```json\n" + `{"summary":"a <form>","entities":[1,2,3,4,5,6,7,8,9],"answer":"blue"}` + "\n```"})
	printed := m.prints("", "analyze", "--json", "--instructions", "Colour?", m.file("a.png", testenv.PNG(1, 64)))
	want := `{"images":["` + describe.NewImage(testenv.PNG(1, 64)).ID() + `"],"describer":"eyes","method":"model","cutOff":false,"cached":false,` +
		`"summary":"a <form>","text":"","layout":[],"entities":["1","2","3","4","5","6","7","8"],"relations":[],"uncertainty":[],"answer":"blue"}` + "\n"
	if printed != want {
		t.Errorf("got %s", printed)
	}
}

func TestWithOCRAloneAnAnswerSaysThatItIsNone(t *testing.T) {
	testenv.Tool(t, "tesseract")
	m := newMachine(t, "describers: []")
	file := m.file("a.png", testenv.Fixture(t, "screenshots/dialog-1.png"))
	if printed := m.prints("Unable to save workspace", "analyze", "--instructions", "Which button is blue?", file); !strings.Contains(printed, "not an answer") {
		t.Errorf("got %s", printed)
	}
	var result analyze.Result
	if err := json.Unmarshal([]byte(m.prints("", "analyze", "--json", file)), &result); err != nil || result.Method != "ocr" || !strings.HasPrefix(result.Text, "Unable to save") {
		t.Errorf("got %+v, %v", result, err)
	}

	// Once there is a model, it is asked, and describes the file in OCR's place.
	m.prints("Text extraction only", "analyze", file)
	m.configure("")
	m.prints("fake description 1", "analyze", "--instructions", "Which button is blue?", file)
	m.prints("fake description 2", "analyze", file)
}

func TestSpecifiedMeansThatDescriberOnly(t *testing.T) {
	m := newMachine(t, "mode: specified\nmodel: eyes")
	file := m.file("a.png", testenv.PNG(1, 64))
	m.vision.Always(fake.Answer{Status: 500, Message: "boom"})
	m.refuses("boom", "analyze", "--instructions", "Why?", file)
	m.refuses("the mode is specified", "analyze", "--describer", "ocr", file)
	m.wantCalls(1)
}

func TestBadInputGetsOneLineThatSaysWhatToDo(t *testing.T) {
	m := newMachine(t, "")
	file := m.file("a.png", testenv.PNG(1, 64))
	for want, args := range map[string][]string{
		"no image has the id":   {"img_0000000000000000"},
		"there is no file":      {"img_0000"},
		"fractions":             {"--region", "0.9,0,0.5,0.5", file},
		"at most 8":             slices.Repeat([]string{file}, 9),
		"choose one of glance":  {"--task", "paint", file},
		"needs a second image":  {"--task", "compare", file},
		"needs a question":      {"--task", "custom", file},
		"Choose one of: eyes":   {"--describer", "absent", file},
		"only a document":       {"--pages", "1", file},
		"broken.png: the ":      {m.file("broken.png", testenv.PNG(1, 64)[:500])},
		"no dsh-vision answers": {"--server", "127.0.0.1:1", file},
	} {
		m.refuses(want, append([]string{"analyze"}, args...)...)
	}
	m.wantCalls(0)
}

func TestDescriptionsOutliveOriginals(t *testing.T) {
	m := newMachine(t, "originals: {maxSize: 30KB}")
	var ids []string
	for seed := range uint64(3) { // 12 KB each
		m.prints("", "analyze", m.file("a.png", testenv.PNG(seed, 64)))
		ids = append(ids, describe.NewImage(testenv.PNG(seed, 64)).ID())
	}
	m.prints("described  3\noriginals  2,", "cache", "stats")
	m.prints("fake description 1", "analyze", ids[0])
	m.refuses("not kept any more", "analyze", "--instructions", "Why?", ids[0])
	m.prints("fake description 4", "analyze", "--instructions", "Why?", ids[2])

	m.prints("", "cache", "clear")
	m.configure("originals: {keep: false}")
	m.prints("fake description 5", "analyze", "a.png")
	m.prints("described  1\noriginals  0,", "cache", "stats")
}

func TestMinimalModesCommandWorksWithoutTheStateFolder(t *testing.T) {
	m, address := newMachine(t, ""), testenv.FreeAddress()
	m.configure("tool: {minimal: true}\nlisten: " + address)
	image := testenv.PNG(1, 64)
	told := m.forwarded(testenv.Serve(t, m.command("serve")), history(image)).Text
	line := regexp.MustCompile(`run: (.*)ID_OR_PATH`).FindStringSubmatch(told)
	if line == nil {
		t.Fatalf("the frame holds no command: %s", told)
	}

	if err := os.Mkdir(filepath.Join(m.home, "bin"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(os.Args[0], filepath.Join(m.home, "bin", "dsh-vision")); err != nil {
		t.Fatal(err)
	}
	shell := m.command()
	shell.Path, shell.Args, shell.Env = testenv.Tool(t, "sh"), []string{"sh", "-c", line[1] + describe.NewImage(image).ID()}, []string{asProduct}
	if stdout, stderr, err := outputs(shell); !strings.Contains(stdout, "fake description 2") {
		t.Errorf("%v: %s%s", err, stdout, stderr)
	}

	// Without --server, a store that cannot be opened leads to the server too.
	sandboxed := m.command("analyze", "--config", filepath.Join(m.home, "dsh-vision", "settings.yaml"), m.file("b.png", testenv.PNG(2, 64)))
	sandboxed.Env = append(sandboxed.Env, "DSH_HOME="+filepath.Join(m.home, "elsewhere"))
	m.file("elsewhere/dsh-vision/store.db/in-the-way", nil)
	if stdout, stderr, err := outputs(sandboxed); !strings.Contains(stdout, "fake description 3") {
		t.Errorf("%v: %s%s", err, stdout, stderr)
	}
}
