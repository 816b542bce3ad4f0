package console

import (
	"net/http"
	"strings"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
	"github.com/dsh-vision/dsh-vision/settings"
)

func TestASecretStaysWithItsHost(t *testing.T) {
	const withHeaders = "describers:\n  - {name: a, baseURL: $A, model: $MODEL, headers: {Api-Key: hush-hush}}\n"
	for name, c := range map[string]struct{ before, entry string }{
		"a new address":      {oneDescriber, `{"was":"a","baseURL":"$B"}`},
		"another's key":      {oneDescriber, `{"baseURL":"$B","model":"$MODEL","apiKeyEnv":"A_KEY"}`},
		"some variable":      {oneDescriber, `{"was":"a","apiKeyEnv":"PATH"}`},
		"one set later":      {oneDescriber, `{"was":"a","apiKeyEnv":"NOT_YET_SET"}`},
		"a preset's key":     {oneDescriber, `{"preset":"glm","baseURL":"$B"}`},
		"by a changed API":   {oneDescriber, `{"was":"a","api":"ollama","baseURL":""}`},
		"Copilot's token":    {oneDescriber, `{"api":"copilot","baseURL":"$B","model":"m"}`},
		"a changed preset":   {"describers:\n  - {name: a, preset: glm, baseURL: $A}\n", `{"was":"a","preset":"openai"}`},
		"no key, by preset":  {"describers:\n  - {name: a, preset: glm, baseURL: $A}\n", `{"was":"a","baseURL":"$B","key":""}`},
		"headers":            {withHeaders, `{"was":"a","baseURL":"$B"}`},
		"headers, a new key": {withHeaders, `{"was":"a","baseURL":"$B","key":"sk-b"}`},
		"merged headers": {"x-base: &base {headers: {Api-Key: hush-hush}}\ndescribers:\n  - {<<: *base, name: a, baseURL: $A, model: $MODEL}\n",
			`{"was":"a","baseURL":"$B","dropHeaders":true}`},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, c.before)
			r.refuses(`"describers":[`+c.entry+`]`, "not saved for")
			r.want(http.StatusBadRequest, "POST", "test", r.current(`"draft":`+c.entry))
			if calls := r.a.Calls() + r.b.Calls(); calls > 0 {
				t.Errorf("%d calls were made", calls)
			}
		})
	}
}

func TestAGatewaysKeyDoesNotGoToThePresetThatNamesIt(t *testing.T) {
	r := newRig(t, "describers:\n  - {preset: openai, baseURL: $A}\n")
	t.Setenv("OPENAI_API_KEY", "sk-of-the-gateway")
	r.refuses(`"describers":[{"was":"openai","baseURL":""}]`, "not saved for")
	if source := r.want(http.StatusOK, "GET", "settings", "").Get(`presets.#(name=="openai").keySource`).Str; source != "" {
		t.Errorf("the preset is offered the key from %s", source)
	}
}

func TestAnEnteredKeyIsTheOneThatIsSent(t *testing.T) {
	r := newRig(t, "describers:\n  - {name: a, baseURL: \"$A?key=hush-1\", model: $MODEL, apiKeyEnv: A_KEY, headers: {Api-Key: hush-2}}\n")
	const moved = `{"was":"a","baseURL":"$B","key":" sk-b\n","dropHeaders":true}`
	r.want(http.StatusOK, "POST", "test", r.current(`"draft":`+moved))
	// The environment outranks the credentials file, so the key needs a new name.
	name := r.change(`"describers":[` + moved + `]`).Get("describers.0.apiKeyEnv").Str
	r.pass(testenv.PNG(1, 64))
	r.change(`"describers":[{"was":"a","key":"sk-c"}]`)
	r.pass(testenv.PNG(2, 64))

	var sent []string
	for _, call := range r.b.Requests() {
		sent = append(sent, call.Header.Get("Authorization")+call.Header.Get("Api-Key"))
	}
	if got := strings.Join(sent, ", "); got != "Bearer sk-b, Bearer sk-b, Bearer sk-c" || strings.Contains(r.file(), "hush") || strings.Contains(r.file(), "sk-") {
		t.Errorf("sent %s, with the settings:\n%s", got, r.file())
	}
	if r.key(name) != "sk-c" {
		t.Errorf("%s holds %q", name, r.key(name))
	}
	if r.change(`"describers":[{"api":"ollama"}]`); r.key(name) != "" {
		t.Error("the key outlived its describer")
	}
}

func TestAnEnteredKeyKeepsItsNameOnlyWhereThatIsSafe(t *testing.T) {
	r := newRig(t, "describers:\n  - {name: a, baseURL: $A, model: m, apiKeyEnv: MINE}\n"+
		"  - {name: b, baseURL: $A, model: m, apiKeyEnv: SHARED}\n  - {name: c, baseURL: $B, model: m, apiKeyEnv: SHARED}\n")
	saved := r.change(`"describers":[{"was":"a","key":"sk-a"},{"was":"b","key":"sk-b"},{"was":"c"},{"preset":"glm","baseURL":"$A","key":"sk-d"}]`)
	if r.key("MINE") != "sk-a" || r.key("SHARED") != "" || r.key("ZHIPUAI_API_KEY") != "" {
		t.Errorf("the keys are named %s", saved.Get("describers.#.apiKeyEnv"))
	}
	if b, d := r.key(saved.Get("describers.1.apiKeyEnv").Str), r.key(saved.Get("describers.3.apiKeyEnv").Str); b != "sk-b" || d != "sk-d" {
		t.Errorf("two keys for one host became %q and %q", b, d)
	}
	r.change(`"describers":[{"was":"a"},{"name":"twin","baseURL":"$A/other","model":"n","apiKeyEnv":"MINE"}]`)
}

func TestNoReplyHoldsASecret(t *testing.T) {
	t.Setenv("STORE_PASSWORD", "hush-1")
	r := newRig(t, "store: redis://:hush-2@127.0.0.1:1\nstorePasswordEnv: STORE_PASSWORD\n"+
		"describers:\n  - {name: a, baseURL: \"$A?key=hush-hush-3\", model: $MODEL, apiKeyEnv: OWN, headers: {Api-Key: hush-hush-4}, body: {user: hush-5}}\n")
	if err := settings.SaveKey(r.home, "OWN", "hush-hush-6"); err != nil {
		t.Fatal(err)
	}
	for _, call := range [][3]string{{"POST", "doctor"}, {"GET", "status"}, {"GET", "settings"}, {"POST", "test", `{"name":"a"}`}} {
		if reply := r.want(http.StatusOK, call[0], call[1], call[2]).Raw; strings.Contains(reply, "hush") {
			t.Errorf("%s shows a secret: %s", call[1], reply)
		}
	}
}
