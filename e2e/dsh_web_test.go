//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

type dshFields = map[string]any

// dshWeb is a running "dsh web", driven through the calls that its page makes.
type dshWeb struct {
	*dshUser
	address string
	process *testenv.Process
}

func (u *dshUser) web() *dshWeb {
	web := &dshWeb{dshUser: u, address: testenv.FreeAddress()}
	host, port, _ := net.SplitHostPort(web.address)
	web.process = testenv.Start(u, u.command(u.Context(), dshClient("node_modules/.bin/dsh"), "web", "--no-open", "--host", host, "--port", port))
	u.Cleanup(web.close)
	u.eventually("dsh web is up", func() bool {
		if web.process.Ended() {
			u.Fatal("dsh web ended")
		}
		_, err := web.tryCall("session.list", dshFields{})
		return err == nil
	})
	return web
}

// close is Ctrl-C. DSH ends its MCP servers before it exits.
func (w *dshWeb) close() {
	_ = w.process.Signal(os.Interrupt) // it may have ended already
	w.eventually("dsh web has ended", w.process.Ended)
}

func (w *dshWeb) tryCall(method string, payload dshFields) (gjson.Result, error) {
	request, err := json.Marshal(dshFields{"type": "client-request", "rpcId": "1", "method": method, "payload": payload})
	w.must(err)
	client := http.Client{Timeout: dshPatience}
	response, err := client.Post("http://"+w.address+"/api/"+method, "application/json", bytes.NewReader(request))
	if err != nil {
		return gjson.Result{}, err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err == nil && !gjson.GetBytes(reply, "result.ok").Bool() {
		err = fmt.Errorf("%s: %s %s", method, response.Status, reply)
	}
	return gjson.GetBytes(reply, "result.value"), err
}

func (w *dshWeb) call(method string, payload dshFields) gjson.Result {
	w.Helper()
	value, err := w.tryCall(method, payload)
	w.must(err)
	return value
}

// dshConversation is one session of a dshWeb.
type dshConversation struct {
	*dshWeb
	id string
}

// converse opens a conversation with a model. preset may be "".
func (w *dshWeb) converse(preset, provider, model string) *dshConversation {
	w.Helper()
	payload := dshFields{"cwd": w.work}
	if preset != "" {
		payload["agentPreset"] = preset
	}
	conversation := &dshConversation{w, w.call("session.create", payload).Get("sessionId").Str}
	conversation.use(provider, model)
	return conversation
}

func (c *dshConversation) use(provider, model string) {
	c.Helper()
	c.call("session.selectModel", dshFields{"sessionId": c.id, "provider": provider, "model": model})
}

// turnEnds lists how each turn so far has ended.
func (c *dshConversation) turnEnds() []gjson.Result {
	return c.call("session.history", dshFields{"sessionId": c.id}).Get(`events.#(event.type=="turn/end")#.event.data.reason`).Array()
}

// send pastes images with some text, and returns how the turn ended.
func (c *dshConversation) send(text string, images ...[]byte) gjson.Result {
	c.Helper()
	var content []dshFields
	for _, image := range images {
		content = append(content, dshFields{"type": "image", "mediaType": "image/png", "name": "pasted.png", "data": image})
	}
	earlier := len(c.turnEnds())
	c.call("session.prompt", dshFields{"sessionId": c.id, "mode": "queue", "content": append(content, dshFields{"type": "text", "text": text})})
	c.eventually("the turn has ended", func() bool { return len(c.turnEnds()) > earlier })
	return c.turnEnds()[earlier]
}

// say is send for a turn that must succeed.
func (c *dshConversation) say(text string, images ...[]byte) {
	c.Helper()
	if end := c.send(text, images...); end.Get("kind").Str != "completed" {
		c.Fatalf("the turn ended with %s", end)
	}
}

func (c *dshConversation) compact() {
	c.Helper()
	result := c.call("commands/execute", dshFields{"args": dshFields{"agentId": c.id, "line": "/compact", "images": []any{}}})
	if result.Get("result.kind").Str != "success" {
		c.Fatalf("/compact gave %s", result)
	}
}
