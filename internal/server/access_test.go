package server

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/fake"
)

func TestOtherSitesGet403OnEveryPath(t *testing.T) {
	r := start(t, "")
	for _, path := range []string{"/v1/models", "/_vision/", "/_vision/health", "/_vision/metrics", "/_vision/mcp", "/_vision/api/stop"} {
		for _, method := range []string{"GET", "POST"} {
			for _, header := range [][]string{{"Host", "rebound.test"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}, {"Origin", "http://other.test"}} {
				if got := r.do(method, path, "", header...); got.status != http.StatusForbidden {
					t.Errorf("%s %s with %s: %d", method, path, header, got.status)
				}
			}
		}
	}
	if r.provider.Calls() > 0 {
		t.Error("the provider was called")
	}
	r.told(chat(), "Host", "localhost:3081", "Sec-Fetch-Mode", "cors")
}

const (
	alice, bob = "alices-token-0123456789", "bobs-token-0123456789"
	team       = "listen: 0.0.0.0:3081\ntokens: [{name: alice, tokenEnv: ALICE, newImagesPerMinute: 3}, {name: bob, tokenEnv: BOB}]\n"
)

// withTokens gives the team's tokens. The rig listens on loopback whatever the settings say.
func withTokens(r *rig) {
	r.saveKey("ALICE", alice)
	r.saveKey("BOB", bob)
}

func as(token string) []string { return []string{"X-Dsh-Vision-Token", token} }

func TestATokenComesInAHeaderOrThePathAndGoesNoFurther(t *testing.T) {
	r := start(t, team, withTokens)
	for _, got := range []reply{r.post(chat()), r.post(chat(), as("wrong")...), r.do("POST", "/t/wrong"+chatPath, chat()), r.do("POST", "/_vision/mcp", "{}")} {
		r.wantRefusal(got, 401, "access token")
	}
	r.told(chat(), append(as(alice), "Host", "vision.team.test")...)
	r.do("POST", "/t/"+bob+"/r/default"+chatPath, chat())
	for _, request := range r.provider.Requests() {
		r.wantNone(fmt.Sprint(request.Path, request.Header, r.log.String()), alice, bob)
	}
	if r.provider.Calls() != 2 || r.last().Path != chatPath {
		t.Errorf("%d requests arrived, the last at %s", r.provider.Calls(), r.last().Path)
	}
}

func TestAServerWithoutTokensForwardsNoneEither(t *testing.T) {
	r := start(t, "")
	if r.do("POST", "/t/"+alice+chatPath, chat(), as(alice)...); r.last().Path != chatPath || r.last().Header.Get("X-Dsh-Vision-Token") != "" {
		t.Errorf("the provider got %+v", r.last())
	}
}

func TestAStrangerCannotHoldAConnectionOpen(t *testing.T) {
	r := start(t, team+"limits: {stall: 200ms}\n", withTokens)
	stalled, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	r.check(err)
	defer stalled.Close()
	r.check(stalled.SetDeadline(time.Now().Add(time.Minute)))
	fmt.Fprintf(stalled, "POST %s HTTP/1.1\r\nHost: a\r\nContent-Length: 100\r\n\r\n{", chatPath)
	if _, err := io.ReadAll(stalled); err != nil {
		t.Errorf("the server did not hang up: %v", err)
	}
}

func TestTheConsoleAnswersThisMachineAlone(t *testing.T) {
	r := start(t, team, withTokens)
	server := New(r.app, NewMetrics(), "test")
	status := func(peer, path string, change func(*http.Request)) (int, string) {
		request, recorder := httptest.NewRequest(http.MethodGet, "http://127.0.0.1:3081"+path, nil), httptest.NewRecorder()
		request.RemoteAddr = peer + ":50000"
		change(request)
		server.ServeHTTP(recorder, request)
		return recorder.Code, recorder.Body.String()
	}
	for name, test := range map[string]struct {
		peer   string
		change func(*http.Request)
	}{
		"another machine":     {"192.0.2.1", func(r *http.Request) { r.Header.Set("X-Dsh-Vision-Token", "") }},
		"a forwarding proxy":  {"127.0.0.1", func(r *http.Request) { r.Header.Set("X-Forwarded-For", "192.0.2.1") }},
		"nginx, as it comes":  {"127.0.0.1", func(r *http.Request) { r.ProtoMinor = 0 }},
		"a name that rebinds": {"127.0.0.1", func(r *http.Request) { r.Host = "rebound.test" }},
	} {
		console, _ := status(test.peer, "/t/"+alice+"/_vision/api/analyze", test.change)
		metrics, _ := status(test.peer, "/_vision/metrics", test.change)
		health, body := status(test.peer, "/_vision/health", test.change)
		if console != 403 || metrics != 401 || health != 200 || strings.Contains(body, string(r.home)) {
			t.Errorf("%s: console %d, metrics %d, health %d %s", name, console, metrics, health, body)
		}
	}
}

func (r *rig) seeImage(arguments object, headers ...string) string {
	return r.do("POST", "/_vision/mcp", toJSON(object{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": object{"name": "see_image", "arguments": arguments}}),
		append(headers, "Accept", "application/json, text/event-stream")...).body
}

func TestOneTokensImagesAreOutOfAnothersReach(t *testing.T) {
	r, image := start(t, team+oneDescriber, withTokens), newImage()
	id, byImageID := r.uploaded(image, as(alice)...), object{"file_path": describe.NewImage(image).ID()}
	first := r.told(chat(byID(id)), as(alice)...)
	r.wantAll(r.seeImage(byImageID, as(alice)...), describedAs)

	r.wantRefusal(r.post(chat(byID(id)), as(bob)...), 400, "not found")
	r.wantRefusal(r.do("GET", "/files/"+id+"/content", "", as(bob)...), 404)
	r.wantRefusal(r.do("DELETE", "/files/"+id, "", as(bob)...), 404)
	r.wantAll(r.seeImage(byImageID, as(bob)...), "no image has the id")

	// Whoever has the bytes shares the description.
	if r.told(chat(inline(image)), as(bob)...) != first {
		t.Error("the texts differ")
	}
	r.wantAll(r.seeImage(byImageID, as(bob)...), describedAs)
	r.wantAll(r.seeImage(object{"file_path": "/tmp/a.png"}, as(bob)...), "only image ids")
	r.wantCalls(1, 0)
}

func TestNewImagesAreLimitedForEachToken(t *testing.T) {
	r, known := start(t, team+oneDescriber, withTokens), chat(newImages(3)...)
	r.told(known, as(alice)...)
	got := r.post(chat(newImages(3)...), as(alice)...)
	if r.wantRefusal(got, 429, "new images a minute"); got.header.Get("Retry-After") == "" {
		t.Error("there is no Retry-After")
	}
	r.told(known, as(alice)...)
	r.told(chat(newImages(4)...), as(bob)...)
}

func TestOneCallersBadKeyDoesNotShutTheDescriber(t *testing.T) {
	r := start(t, noOCR+"routes: {default: {upstream: $PROVIDER, sees: [seer]}}")
	r.provider.Respond(func(request fake.Request) fake.Turn {
		if request.Model == "seer" && request.Header.Get("Authorization") == "Bearer bad" {
			return fake.Turn{Status: 401, Message: "no such key"}
		}
		return fake.Turn{Text: fake.Described("seen").Text}
	})
	r.wantAll(r.told(chat(inline(newImage())), "Authorization", "Bearer bad"), "is not shown")
	r.wantAll(r.told(chat(inline(newImage()))), `by="seer"`)
}

func TestATokensAllowanceOutlivesAChangeOfSettings(t *testing.T) {
	const oneAMinute = oneDescriber + "tokens: [{name: alice, tokenEnv: ALICE, newImagesPerMinute: 1}]\n"
	r := start(t, oneAMinute, withTokens)
	r.told(chat(inline(newImage())), as(alice)...)
	r.configure(oneAMinute + "depth: quick\n")
	r.wantRefusal(r.post(chat(inline(newImage())), as(alice)...), 429, "new images a minute")
}
