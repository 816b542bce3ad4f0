package proxy

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// caller offers the route's own seeing models, with the caller's key and
// protocol. That key goes where the request itself is going, and nowhere else.
func (x *exchange) caller(protocol *wire.Protocol) describe.Caller {
	header := x.r.Header
	_, bearer, _ := strings.Cut(header.Get("Authorization"), " ")
	config := backend.Config{
		API:     protocol.API,
		BaseURL: x.route.URL.JoinPath(protocol.Base(x.target.Path)).String(),
		Key:     cmp.Or(header.Get("X-Api-Key"), header.Get("X-Goog-Api-Key"), bearer, x.target.Query().Get("key")),
		Headers: map[string]string{},
	}
	// Gateways differ in where they want a key, and Claude Code sends a token as a bearer.
	for _, name := range []string{"Authorization", "Api-Key", "Openai-Organization", "Openai-Project"} {
		if value := header.Get(name); value != "" {
			config.Headers[name] = value
		}
	}
	return describe.Caller{
		Caller:    chain.Caller{Owner: x.token.Name, Route: x.Route, Upstream: x.route.Upstream, Provider: config},
		Allowance: x.token.Allowance,
		Deadline:  x.started.Add(x.Limits.Describing),
	}
}

func isDSH(r *http.Request) bool {
	return strings.HasPrefix(r.UserAgent(), "deepseek-harness/") || r.Header.Get("X-Deepseek-Harness-Session-Id") != ""
}

// conversationHeaders are where DSH, Claude Code, Codex and OpenCode name a conversation.
var conversationHeaders = []string{
	"X-Deepseek-Harness-Session-Id", "X-Claude-Code-Session-Id", "Session_id", "Session-Id", "Conversation_id", "X-Session-Id", "X-Session-Affinity",
}

func (x *exchange) conversation(request *wire.Request) string {
	for _, name := range conversationHeaders {
		if id := x.r.Header.Get(name); id != "" {
			return "id " + id
		}
	}
	return "opening " + request.Opening()
}
