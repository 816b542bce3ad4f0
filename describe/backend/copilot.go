package backend

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// copilot is GitHub Copilot's chat service, which has no public API. The
// account's token goes to GitHub alone, and buys a short-lived one for Copilot.
type copilot struct {
	config Config
	github *service

	lock    *semaphore.Weighted // a mutex that a waiter can give up on
	session copilotSession
}

type copilotSession struct {
	api     Backend
	token   string
	renewAt time.Time
}

// editorHeaders are those of Copilot's VS Code extension; it serves no strangers.
func editorHeaders(more map[string]string) map[string]string {
	headers := map[string]string{
		"User-Agent":             "GitHubCopilotChat/0.35.0",
		"Editor-Version":         "vscode/1.107.0",
		"Editor-Plugin-Version":  "copilot-chat/0.35.0",
		"Copilot-Integration-Id": "vscode-chat",
	}
	maps.Copy(headers, more)
	return headers
}

func newCopilot(config Config) (Backend, error) {
	github := config
	github.BaseURL, github.Headers = cmp.Or(config.BaseURL, "https://api.github.com"), nil
	service, err := newService(github, editorHeaders(map[string]string{"Authorization": "token " + config.Key}))
	return &copilot{config: config, github: service, lock: semaphore.NewWeighted(1)}, err
}

func (c *copilot) Ask(ctx context.Context, request Request) (Reply, error) {
	session, fresh, err := c.currentSession(ctx)
	if err != nil {
		return Reply{}, err
	}
	reply, err := session.api.Ask(ctx, request)
	if failed, ok := errors.AsType[*Error](err); ok {
		failed.hide(session.token)
		if failed.Status == http.StatusUnauthorized {
			c.forget(ctx, session.token)
			if !fresh { // revoked early: the next call gets a new one
				failed.Kind = Busy
			}
		}
	}
	return reply, err
}

func (c *copilot) currentSession(ctx context.Context) (_ copilotSession, fresh bool, err error) {
	if err := c.lock.Acquire(ctx, 1); err != nil {
		return copilotSession{}, false, err
	}
	defer c.lock.Release(1)
	fresh = !time.Now().Before(c.session.renewAt)
	if fresh {
		c.session, err = c.newSession(ctx)
	}
	return c.session, fresh, err
}

func (c *copilot) forget(ctx context.Context, token string) {
	if c.lock.Acquire(ctx, 1) != nil {
		return
	}
	defer c.lock.Release(1)
	if c.session.token == token {
		c.session = copilotSession{}
	}
}

func (c *copilot) newSession(ctx context.Context) (copilotSession, error) {
	if c.config.Key == "" {
		return copilotSession{}, failure(Denied, "copilot_signed_out", "not signed in to GitHub: run `dsh-vision login copilot`")
	}
	grant, err := c.github.get(ctx, "/copilot_internal/v2/token")
	if failed, ok := errors.AsType[*Error](err); ok && (failed.Kind == Denied || failed.Status == http.StatusNotFound) {
		failed.Kind, failed.Message = Denied, message.New("copilot_denied", "GitHub gives this sign-in no Copilot access: run `dsh-vision login copilot` (%s)", failed.Message)
	}
	if err != nil {
		return copilotSession{}, err
	}
	token := grant.Get("token").Str
	if token == "" {
		return copilotSession{}, c.github.wrongShape()
	}
	api, err := c.connect(grant.Get("endpoints.api").Str, token)
	if err != nil {
		return copilotSession{}, err
	}
	// refresh_in is preferred because it holds when this machine's clock is wrong.
	// Round drops the monotonic reading, which stands still while a laptop sleeps.
	renewAt := time.Unix(grant.Get("expires_at").Int(), 0)
	if seconds := grant.Get("refresh_in").Int(); seconds > 0 {
		renewAt = time.Now().Round(0).Add(time.Duration(seconds) * time.Second)
	}
	return copilotSession{api: api, token: token, renewAt: renewAt.Add(-time.Minute)}, nil
}

// Copilot serves these families through the Responses API, most of them only so.
var copilotResponsesModels = sync.OnceValue(func() *regexp.Regexp { return anyOf(`^gpt-[5-9]`, `^mai-`) })

func (c *copilot) connect(endpoint, token string) (Backend, error) {
	config := c.config
	config.BaseURL = endpoint
	if endpoint == "" && c.github.base.Host == "api.github.com" {
		config.BaseURL = "https://api.githubcopilot.com"
	}
	if !isCopilotHost(config.BaseURL, c.github.base) {
		return nil, failure(Misconfigured, "copilot_address", "%s names %q as Copilot's address, which is not GitHub's: nothing was sent there", c.github.base.Host, endpoint)
	}
	service, err := newService(config, editorHeaders(map[string]string{"Authorization": "Bearer " + token, "Copilot-Vision-Request": "true"}))
	if copilotResponsesModels().MatchString(config.Model) {
		return responses{service}, err
	}
	return chatCompletions{service}, err
}

// isCopilotHost reports whether a token from a GitHub server may go to an
// address: Copilot's own domain, that server, or its tenant's Copilot host.
func isCopilotHost(address string, github *url.URL) bool {
	target, err := url.Parse(address)
	if err != nil {
		return false
	}
	if target.Scheme == github.Scheme && target.Host == github.Host {
		return true
	}
	return target.Scheme == "https" && (strings.HasSuffix(target.Host, ".githubcopilot.com") ||
		strings.HasPrefix(github.Host, "api.") && target.Host == "copilot-"+github.Host)
}
