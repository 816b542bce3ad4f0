package fake

import (
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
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

func readCopilot(body gjson.Result, call *Call) *fault {
	refused := readChat(body, call)
	if len(call.Images) > 0 && call.Header.Get("Copilot-Vision-Request") != "true" {
		return invalid("missing required Copilot-Vision-Request header for vision requests")
	}
	return refused
}
