package proxy

import (
	"cmp"
	"maps"
	"net/http"
	"regexp"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// aboutOneRequest matches the headers that describe a body or a connection, and so do not suit another call.
var aboutOneRequest = regexp.MustCompile(`^(Content-|Accept|Proxy-|X-Forwarded-|X-Deepseek-Harness-Compact|X-Amz-Content|` +
	`(Connection|Keep-Alive|Te|Trailer|Transfer-Encoding|Upgrade|Expect|Via|Forwarded|X-Real-Ip|(X-)?Idempotency-Key)$)`)

// caller offers the route's own seeing models, with the caller's key and
// protocol. That key goes where the request itself is going, and nowhere else.
func (x *exchange) caller(protocol *wire.Protocol) describe.Caller {
	header, query := x.r.Header, x.target.Query()
	config := backend.Config{
		API:     protocol.API,
		Key:     x.key(),
		Headers: map[string]string{"Via": Via},
	}
	// Gateways want keys, sessions and versions in headers and queries of their own.
	for name, values := range header {
		if !aboutOneRequest.MatchString(name) {
			config.Headers[name] = strings.Join(values, ", ")
		}
	}
	base := x.route.URL.JoinPath(protocol.Base(x.target.Path))
	query.Del("alt") // it makes Gemini stream
	maps.Copy(query, base.Query())
	base.RawQuery = query.Encode()
	config.BaseURL = base.String()
	return describe.Caller{
		Caller:    chain.Caller{Owner: x.token.Name, Route: x.Route, Upstream: x.route.Upstream, Provider: config},
		Allowance: x.token.Allowance,
		Deadline:  x.started.Add(x.Limits.Describing),
	}
}

// key is the caller's key for the provider, wherever its protocol puts it.
func (x *exchange) key() string {
	header := x.r.Header
	return cmp.Or(header.Get("X-Api-Key"), header.Get("X-Goog-Api-Key"), x.bearer(), x.r.URL.Query().Get("key"))
}

func (x *exchange) bearer() string {
	_, token, _ := strings.Cut(x.r.Header.Get("Authorization"), " ")
	return token
}

func isDSH(r *http.Request) bool {
	return strings.HasPrefix(r.UserAgent(), "deepseek-harness/") || r.Header.Get("X-Deepseek-Harness-Session-Id") != ""
}

// conversationHeaders are where DSH, Claude Code, Codex and OpenCode name a conversation.
var conversationHeaders = []string{
	"X-Deepseek-Harness-Session-Id", "X-Claude-Code-Session-Id", "Session_id", "Session-Id", "Conversation_id", "X-Session-Id", "X-Session-Affinity",
}

// conversation tells one conversation from another, and reports whether the client named it.
func (x *exchange) conversation(request *wire.Request) (_ string, named bool) {
	for _, name := range conversationHeaders {
		if id := x.r.Header.Get(name); id != "" {
			return "id " + id, true
		}
	}
	return "opening " + request.Opening(), false
}
