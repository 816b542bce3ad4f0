package console

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
)

func TestSavingKeepsWhatItDoesNotChange(t *testing.T) {
	const (
		a     = "  # at work\n  - name: a # the good one\n    baseURL: $A\n    model: m\n    headers: {X-Team: blue}\n    body:\n      # cooler\n      temperature: 0\n"
		b     = "  - {name: b, baseURL: \"$B\", model: m} # spare\n"
		swap  = `"describers":[{"was":"b"},{"was":"a"}]`
		added = `"source":"list","describers":[{"name":"n","baseURL":"$A","model":"4"}]`
	)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, c := range map[string]struct{ before, change, after string }{
		"a value":         {"# top\ndepth: quick # cheap\n", `"depth":"deep","language":"English"`, "# top\ndepth: deep # cheap\n"},
		"a field":         {"describers:\n" + a + b, `"describers":[{"was":"a","model":"x"},{"was":"b"}]`, "describers:\n" + strings.Replace(a, "model: m", "model: x", 1) + b},
		"the order":       {"describers:\n" + a + "\n" + b + "# next\ndepth: deep\n", swap, "describers:\n" + b + "\n" + a + "# next\ndepth: deep\n"},
		"as Windows does": {"\ufeff" + crlf("describers:\n"+a+strings.TrimSuffix(b, "\n")), swap, "\ufeff" + crlf("describers:\n"+b+strings.TrimSuffix(a, "\n"))},
		"mixed line ends": {"describers:\r\n" + a + b, swap, "describers:\r\n" + b + a},
		"in brackets":     {"describers: [{name: a, api: ollama}, {name: b, api: ollama}] # local\n", swap, "describers: [{name: b, api: ollama}, {name: a, api: ollama}] # local\n"},
		"remove and add":  {"describers:\n" + b + a, `"describers":[{"api":"ollama"},{"was":"a"}]`, "describers:\n  - api: ollama\n" + a},
		"an empty file":   {"", added, "describers:\n  - name: n\n    baseURL: $A\n    model: \"4\"\n"},
		"an empty list":   {"depth: deep\ndescribers: []\n", added, "depth: deep\ndescribers:\n  - name: n\n    baseURL: $A\n    model: \"4\"\n"},
		"a hidden query":  {"describers:\n  - {baseURL: \"$A?key=k\", model: m}\n", `"describers":[{"was":"m","baseURL":"$A/2","model":"x"}]`, "describers:\n  - {baseURL: '$A/2?key=k', model: x, name: m}\n"},
		"OCR alone":       {"depth: deep\n", `"source":"ocr"`, "depth: deep\ndescribers: []\n"},
		"switched off":    {"describers: # mine\n" + a + b + "depth: deep\n", `"source":"ocr"`, "describersOff: # mine\n" + a + b + "depth: deep\ndescribers: []\n"},
		"switched on":     {"\"describersOff\":\n" + a + b + "describers: []\n", `"source":"list"`, "describers:\n" + a + b},
		"on, and changed": {"describersOff:\n" + a + b, `"source":"list",` + swap, "describers:\n" + b + a},
		"discovery":       {"depth: deep\ndescribers: []\n", `"source":"discover"`, "depth: deep\n"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.before)
			r.change(c.change)
			if got, want := r.file(), r.expand(c.after); got != want {
				t.Errorf("got:\n%q\nwant:\n%q", got, want)
			}
		})
	}
}

func TestBadChangesWriteNothing(t *testing.T) {
	for _, c := range []struct{ before, change, words string }{
		{"", `"depth":"deeep"`, `did you mean "deep"`},
		{"", `"source":"none"`, "discover, list or ocr"},
		{"", `"describers":[{"api":"ollama"}]`, `"source": "list"`},
		{"", `"source":"list"`, "the list has no describer"},
		{oneDescriber + "describersOff: [{api: ollama}]\n", `"source":"ocr"`, "join the two by hand"},
		{"describersOff: [{name: a, baseURL: $A, model: m, apiKeyEnv: A_KEY}]\n", `"source":"list","describers":[{"was":"a","baseURL":"$B"}]`, "is not saved for"},
		{oneDescriber, `"describers":[]`, "the list has no describer"},
		{oneDescriber, `"describers":[{"was":"a"},{"was":"a","name":"twin"}]`, "once"},
		{oneDescriber, `"describers":[{"was":"a"},{"name":"a","api":"ollama"}]`, "another describer has this name"},
		{oneDescriber, `"describers":[{"was":"a","key":"sk-密钥"}]`, "paste it again"},
		{oneDescriber, `"mode":"specified","model":"nobody"`, "no describer named nobody"},
		{oneDescriber + "mode: specified\nmodel: a\n", `"source":"ocr"`, `"mode: specified" would send them to a`},
		{"describers: [\n  {name: a, api: ollama}, # mine\n  {name: b, api: ollama}]\n", `"describers":[{"was":"b"},{"was":"a"}]`, "comments"},
	} {
		newRig(t, c.before).refuses(c.change, c.words)
	}
}

func TestAFaultNamesItsSettingAndHasACode(t *testing.T) {
	r := newRig(t, "")
	fault := r.want(http.StatusBadRequest, "POST", "check", r.current(`"draft":{"name":"a","baseURL":"localhost:8000","model":"m"}`)).Get("error")
	if fault.Get("setting").Str != "describers[0].baseURL" || fault.Get("problem.code").Str != "address_invalid" || !strings.HasSuffix(fault.Get("message").Str, "https:// or http://") {
		t.Errorf("got %s", fault)
	}
}

func TestAVariableFixesASetting(t *testing.T) {
	t.Setenv("DSH_VISION_DEPTH", "quick")
	t.Setenv("DSH_VISION_DESCRIBERS", "[]")
	r := newRig(t, "")
	if fixed := r.change(`"depth":"quick","language":"Deutsch"`).Get("fixed.depth").Str; fixed != "DSH_VISION_DEPTH" {
		t.Errorf("depth is fixed by %q", fixed)
	}
	r.refuses(`"depth":"deep"`, "fixed by DSH_VISION_DEPTH")
	r.refuses(`"source":"discover"`, "fixed by DSH_VISION_DESCRIBERS")
}

func TestAnEditMadeMeanwhileSurvives(t *testing.T) {
	r := newRig(t, oneDescriber)
	stale := r.current(`"describers":[{"was":"a","key":"sk-new"}]`)
	for _, byHand := range []string{r.file() + "# a thought\n", "mode: [\n"} {
		testenv.Write(t, settings.OwnFile(r.home), byHand)
		if r.want(http.StatusConflict, "PATCH", "settings", stale); r.file() != byHand {
			t.Errorf("the file is now:\n%s", r.file())
		}
	}
}

func TestAListInDSHsFileIsCopiedWhole(t *testing.T) {
	r := newRig(t, "")
	ofDSH := r.expand("dsh-vision:\n  describers:\n    - {name: a, baseURL: $A, model: m, headers: {X-Team: blue}}\n")
	testenv.Write(t, r.home.SettingsFile(), ofDSH)
	r.change(`"describers":[{"was":"a"},{"api":"ollama"}]`)
	if list := r.Current().Settings.Describers; len(list) != 2 || list[0].Headers["X-Team"] != "blue" {
		t.Errorf("in force: %+v", list)
	}
	if text, _ := os.ReadFile(r.home.SettingsFile()); string(text) != ofDSH {
		t.Errorf("DSH's file was written to:\n%s", text)
	}
	r.refuses(`"source":"discover"`, "remove the list there")
	r.change(`"source":"ocr"`)
	if list := r.change(`"source":"list"`).Get("describers.#.name").Raw; list != `["a","ollama"]` {
		t.Errorf("switched on again: %s", list)
	}
}

func TestALinkedFileStaysALink(t *testing.T) {
	r, target := newRig(t, ""), filepath.Join(t.TempDir(), "dotfile.yaml")
	testenv.Write(t, target, "")
	os.Remove(settings.OwnFile(r.home))
	if err := os.Symlink(target, settings.OwnFile(r.home)); err != nil {
		t.Skip(err)
	}
	r.change(`"depth":"deep"`)
	if text, _ := os.ReadFile(target); string(text) != "depth: deep\n" {
		t.Errorf("the link's target holds %q", text)
	}
}
