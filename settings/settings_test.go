package settings

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func sourcesWith(t *testing.T, own string) Sources {
	sources := Sources{Home: dsh.Home(t.TempDir())}
	testenv.Write(t, sources.File(), own)
	return sources
}

func mustLoad(t *testing.T, sources Sources) *Settings {
	t.Helper()
	s, err := Load(sources)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestOnlyDeepSeeksOwnAPIHasSeeingModelsByDefault(t *testing.T) {
	sources := Sources{Home: dsh.Home(t.TempDir())}
	if route := mustLoad(t, sources).Routes[DefaultRoute]; route.Upstream != "https://api.deepseek.com" || !slices.Contains(route.Sees, "deepseek-flash") {
		t.Errorf("the default route is %+v", route)
	}
	sources.Flags = []Flag{{"--upstream", "routes.default.upstream", []string{"https://gateway.test/"}}}
	if route := mustLoad(t, sources).Routes[DefaultRoute]; route.Upstream != "https://gateway.test" || route.Sees != nil {
		t.Errorf("a gateway's route is %+v", route)
	}
}

func TestLayers(t *testing.T) {
	sources := sourcesWith(t, "listen: 127.0.0.1:2\ndepth: deep\nlanguage: 中文\nroutes: {b: {upstream: 'https://b.test'}}\n")
	testenv.Write(t, sources.Home.SettingsFile(), `
llm-deepseek: {baseURL: !!js process.env.X}
dsh-vision:
  listen: 127.0.0.1:1
  language: French
  ofSomePlugin: true
  limits: {images: 7, body: 1MiB}
  routes: {a: {upstream: "https://a.test"}}`)
	t.Setenv("DSH_VISION_LISTEN", "127.0.0.1:3")
	t.Setenv("DSH_VISION_DEPTH", "quick")
	t.Setenv("DSH_VISION_LANGUAGE", "")
	t.Setenv("DSH_VISION_LIMITS_JSON_DEPTH", "9")
	t.Setenv("DSH_VISION_OCR_LANGUAGES", "eng, jpn")
	t.Setenv("DSH_VISION_DESCRIBERS", "[{preset: glm, timeout: 5s}]")
	sources.Flags = []Flag{{"--listen", "listen", []string{"127.0.0.1:4"}}}

	s := mustLoad(t, sources)
	if s.Listen != "127.0.0.1:4" || s.Depth != "quick" || s.Language != "中文" || s.Limits.Images != 7 || s.Limits.Body != 1<<20 || s.Limits.JSONDepth != 9 ||
		len(s.Routes) != 3 || !slices.Equal(s.OCR.Languages, []string{"eng", "jpn"}) || len(s.Ignored) != 1 {
		t.Errorf("got %+v", s)
	}
	if d := s.Describers[0]; d.Name != "glm" || d.Model == "" || d.APIKeyEnv == "" || d.Timeout != 5*time.Second {
		t.Errorf("the preset gave %+v", d)
	}
	for path, want := range map[string]string{
		"listen": "--listen", "depth": "DSH_VISION_DEPTH", "language": sources.File() + ":3", "limits.images": sources.Home.SettingsFile() + ":7", "mode": "default",
	} {
		if got := s.Origins[path].String(); got != want {
			t.Errorf("%s comes from %s, want %s", path, got, want)
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "language: 中文\nroutes:\n  default:\n    upstream: https://a.test\n    sees: [m]\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for name, text := range map[string]string{
		"BOM and CRLF":     "\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		"UTF-16":           utf16,
		"odd letters":      plain + "mode: Auto\ndepth: ｄｅｅｐ\n",
		"document markers": "---\n" + plain + "---\n# nothing more\n",
		"anchors":          "x-base: &base {upstream: 'https://a.test//', sees: m}\nroutes: {default: {<<: *base}}\nlanguage: ' 中文 '\nmode:\n",
	} {
		s := mustLoad(t, sourcesWith(t, text))
		if route := s.Routes[DefaultRoute]; s.Language != "中文" || route.Upstream != "https://a.test" || !slices.Equal(route.Sees, []string{"m"}) {
			t.Errorf("%s: got %+v", name, s)
		}
	}
	if none, unset := mustLoad(t, sourcesWith(t, "describers: []")), mustLoad(t, sourcesWith(t, "# empty")); none.Describers == nil || unset.Describers != nil {
		t.Error("an empty list of describers must differ from no list")
	}
}

func TestErrorsNameTheFileLineAndKey(t *testing.T) {
	const secret = "sk-0123456789"
	for text, want := range map[string]string{
		"mode: auto\nlistn: x":                                   `:2: listn: unknown key; did you mean "listen"?`,
		"describers:\n  - model: m\n    baseUrl: x":              `:3: describers[0].baseUrl: unknown key; did you mean "baseURL"?`,
		"describers:\n  - apiKey: " + secret:                     `:2: describers[0].apiKey: keys are never written`,
		"describers: [{preset: glm, apiKeyEnv: " + secret + "}]": `:1: describers[0].apiKeyEnv: must be the name of a variable`,
		"describers: [{preset: glm, maxTokens: " + secret + "}]": `:1: describers[0].maxTokens: must be a whole number`,
		"describers: [{preset: glm, timeout: 60}]":               `:1: describers[0].timeout: must be a duration with its unit`,
		"describers: [{preset: gml}]":                            `did you mean "glm"?`,
		"describers: [{preset: glm}, {preset: glm}]":             `describers[1].name: another describer has this name`,
		"\ndescribers:\n  - baseURL: https://a.test":             `:3: describers[0].model: is missing`,
		"describers: []\nmode: specified\nmodel: cloud/vl":       `:1: describers: is empty, which keeps images on this machine, but "mode: specified"`,
		"mode: specific":                    `:1: mode: must be one of auto, specified; did you mean "specified"?`,
		"mode: specified":                   `:1: mode: specified needs "model"`,
		"mode：auto":                         `:1: settings: must be "key: value" pairs`,
		"mode: auto\nmode: auto":            `:2: mapping key "mode" already defined`,
		"ocr:\n\tengine: auto":              `:2: `,
		"mode: auto\n---\ndepth: deep":      `:2: a second document`,
		"limits: {images: '1,000'}":         `limits.images: must be a whole number`,
		"limits: {body: lots}":              `limits.body: must be a size`,
		"listen: 3081":                      `listen: must be a host and a port`,
		"listen: 0.0.0.0:3081":              `:1: listen: other machines could reach this address, so it needs access tokens`,
		"routes: {a: {upstream: api.test}}": `routes.a.upstream: must be an address that begins with https://`,
		"routes: {a: {upstream: 'https://u:" + secret + "@a.test'}}": `must not hold a user name or a key`,
		"routes: {a: {upstream: 'http://localhost:3081/v1'}}":        `routes.a.upstream: is this proxy's own address, so requests would loop`,
	} {
		sources := sourcesWith(t, text)
		_, err := Load(sources)
		if err == nil || !strings.HasPrefix(err.Error(), sources.File()+":") || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret[:6]) {
			t.Errorf("%q:\n got %v\nwant %s", text, err, want)
		}
	}
	if _, err := Load(Sources{Home: dsh.Home(t.TempDir()), Config: "absent.yaml"}); err == nil {
		t.Error("a file named by --config must exist")
	}
}

func TestKeysResolveInOrder(t *testing.T) {
	home := dsh.Home(t.TempDir())
	for _, name := range []string{"A", "B", "C", "D", "GONE"} {
		if err := SaveKey(home, "KEY_"+name, "own"); err != nil {
			t.Fatal(err)
		}
	}
	if err := SaveKey(home, "KEY_GONE", ""); err != nil {
		t.Fatal(err)
	}
	testenv.Write(t, home.Path(".env"), "KEY_A=dotenv\nKEY_B=dotenv\nKEY_C=dotenv\n")
	testenv.Write(t, home.Path(".credentials.yaml"), "KEY_A: dsh\nKEY_B: dsh\n")
	t.Setenv("KEY_A", "environment")
	t.Setenv("KEY_B", "")

	keys, err := LoadKeys(home)
	for name, want := range map[string]string{"KEY_A": "environment", "KEY_B": "dsh", "KEY_C": "dotenv", "KEY_D": "own", "KEY_GONE": "", "": ""} {
		if got, _ := keys.Lookup(name); got != want || err != nil {
			t.Errorf("%s is %q (%v), want %q", name, got, err, want)
		}
	}
	if info, err := os.Stat(filepath.Join(StateDir(home), "credentials.yaml")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the credentials file: %v, %v", info, err)
	}
}

func TestAStoredKeyOutranksAnExportedOneWhereItDoesInDSH(t *testing.T) {
	t.Setenv("KEY_A", "stale")
	t.Setenv("KEY_B", "environment")
	for version, want := range map[string]string{"0.2.0": "stale", "0.2.1": "stored"} {
		home := dsh.Home(t.TempDir())
		testenv.Write(t, home.RecordFile(), `{"dshVersion": "`+version+`"}`)
		testenv.Write(t, home.Path(".credentials.yaml"), "version: 1\nrefs: {KEY_A: stored}\n")
		testenv.Write(t, home.Path(".env"), "KEY_B=dotenv\n")
		keys, err := LoadKeys(home)
		a, _ := keys.Lookup("KEY_A")
		b, _ := keys.Lookup("KEY_B")
		if a != want || b != "environment" || err != nil {
			t.Errorf("DSH %s: got %q and %q, %v", version, a, b, err)
		}
	}
}
