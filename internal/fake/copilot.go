package fake

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"
)

// serveCopilotTokens plays GitHub, which trades the account's token (the
// Vision's Key) for short-lived ones. It returns the check for those.
func serveCopilotTokens(mux *http.ServeMux, vision *Vision) func(*http.Request, string) *fault {
	var issued sync.Map
	mux.HandleFunc("GET /copilot_internal/v2/token", func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "token "+vision.Key {
			writeJSON(w, http.StatusUnauthorized, object{"message": "Bad credentials", "status": "401"})
			return
		}
		token := "tid=" + rand.Text()
		issued.Store(token, true)
		writeJSON(w, http.StatusOK, object{
			"token": token, "expires_at": time.Now().Add(30 * time.Minute).Unix(), "refresh_in": 1500,
			"endpoints": object{"api": "http://" + r.Host},
		})
	})
	return func(r *http.Request, _ string) *fault {
		token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if _, known := issued.Load(token); !known {
			return &fault{http.StatusUnauthorized, "unauthorized: token expired"}
		}
		if r.Header.Get("Editor-Version") == "" || r.Header.Get("Copilot-Integration-Id") == "" {
			return invalid("bad request: missing Editor-Version header for IDE auth")
		}
		return nil
	}
}

func readCopilotChat(body gjson.Result, call *Call) *fault {
	if strings.HasPrefix(call.Model, "gpt-6") {
		return invalid("model %q is not accessible via the /chat/completions endpoint", call.Model)
	}
	return cmp.Or(readChat(body, call), needVisionHeader(call))
}

func readCopilotResponses(body gjson.Result, call *Call) *fault {
	return cmp.Or(readResponses(body, call), needVisionHeader(call))
}

func needVisionHeader(call *Call) *fault {
	if len(call.Images) > 0 && call.Header.Get("Copilot-Vision-Request") != "true" {
		return invalid("missing required Copilot-Vision-Request header for vision requests")
	}
	return nil
}

// UserCode is the code that NewGitHubLogin has the user enter.
const UserCode = "WDJB-MJHT"

// NewGitHubLogin starts GitHub's device sign-in and returns its address. Polls
// get the given JSON replies in turn, all with status 200, as GitHub's do.
func NewGitHubLogin(t testing.TB, polls ...string) string {
	const clientID, deviceCode = "Iv1.b507a08c87ecfe98", "3584d83530557fdd"
	var next atomic.Int32
	mux := http.NewServeMux()
	mux.HandleFunc("POST /login/device/code", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("client_id") != clientID || r.Header.Get("Accept") != "application/json" {
			http.NotFound(w, r)
			return
		}
		writeJSON(w, http.StatusOK, object{
			"device_code": deviceCode, "user_code": UserCode, "verification_uri": "http://" + r.Host + "/login/device",
			"expires_in": 900, "interval": 1,
		})
	})
	mux.HandleFunc("POST /login/oauth/access_token", func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("client_id") != clientID || r.PostFormValue("device_code") != deviceCode ||
			r.PostFormValue("grant_type") != "urn:ietf:params:oauth:grant-type:device_code" {
			writeJSON(w, http.StatusOK, object{"error": "incorrect_device_code"})
			return
		}
		writeJSON(w, http.StatusOK, json.RawMessage(polls[min(int(next.Add(1)), len(polls))-1]))
	})
	return listen(t, mux).URL
}
