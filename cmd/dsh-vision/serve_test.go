package main

import (
	"bytes"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

func TestALongHistorySurvivesKill9(t *testing.T) {
	m := newMachine(t, "")
	var images [][]byte
	for seed := range uint64(140) {
		images = append(images, testenv.PNG(seed, 32))
	}
	server := m.serve()
	first := m.forwarded(server, history(images...))
	server.Kill()
	if again := m.forwarded(m.serve(), history(images...)); !bytes.Equal(again.Body, first.Body) || strings.Count(first.Text, `by="eyes"`) != 140 {
		t.Errorf("the provider got:\n%s\nand then:\n%s", first.Text, again.Text)
	}
	m.wantCalls(140)
}

func eachStore(t *testing.T, test func(m *machine)) {
	t.Run("embedded", func(t *testing.T) { test(newMachine(t, "")) })
	t.Run("redis", func(t *testing.T) { test(newMachine(t, "store: "+testenv.StartRedis(t).URL)) })
}

func TestReplicasMakeOneCallAndServeTheSameBytes(t *testing.T) {
	eachStore(t, func(m *machine) {
		replicas, image := []*testenv.Process{m.serve(), m.serve()}, testenv.PNG(1, 64)
		var requests sync.WaitGroup
		for i := range 16 {
			requests.Go(func() { _, _ = send(http.DefaultClient, replicas[i%2].URL, history(image)) })
		}
		requests.Wait()
		for _, request := range m.provider.Requests() {
			if !strings.Contains(request.Text, "fake description 1") {
				m.Errorf("the provider got %s", request.Text)
			}
		}
		if m.wantCalls(1); m.provider.Calls() != 16 {
			m.Errorf("%d requests arrived", m.provider.Calls())
		}

		// What the user forgets is forgotten by every running process.
		m.prints("", "cache", "clear", describe.NewImage(image).ID())
		for _, replica := range replicas {
			if text := m.forwarded(replica, history(image)).Text; !strings.Contains(text, "fake description 2") {
				m.Errorf("after forgetting: %s", text)
			}
		}
	})
}

func TestAReplicaThatDiesInMidCallIsTakenOver(t *testing.T) {
	eachStore(t, func(m *machine) {
		doomed, survivor, body := m.serve(), m.serve(), history(testenv.PNG(1, 64))
		m.vision.Respond(func(call fake.Call) fake.Answer { return fake.Answer{Hang: call.N == 1} })
		go send(http.DefaultClient, doomed.URL, body) //nolint:errcheck // its server is about to die
		testenv.Eventually(m, "the call is made", func() bool { return m.vision.Calls() == 1 })
		doomed.Kill()
		if text := m.forwarded(survivor, body).Text; !strings.Contains(text, "fake description 2") {
			m.Errorf("the provider got %s", text)
		}
	})
}

func TestAFullDiskFailsNoRequest(t *testing.T) {
	m := newMachine(t, "")
	// Past this size every write fails, as it does on a full disk.
	limited := m.command()
	limited.Path, limited.Args = testenv.Tool(t, "sh"), []string{"sh", "-c", `ulimit -f 400 && exec "$0" serve --listen 127.0.0.1:0`, limited.Path}
	server := testenv.Serve(t, limited)

	var images [][]byte
	for seed := range uint64(30) {
		images = append(images, testenv.PNG(seed, 100))
		if text := m.forwarded(server, history(images...)).Text; strings.Count(text, `by="eyes"`) != len(images) {
			t.Fatalf("the provider got %s", text)
		}
	}
	if m.wantCalls(30); !strings.Contains(server.Output.String(), "the store is failing") {
		t.Error("the disk never filled")
	}
}

func TestShutdownLetsAReplyFinish(t *testing.T) {
	m, release := newMachine(t, "log: {format: json}"), make(chan struct{})
	m.provider.Respond(func(fake.Request) fake.Turn { <-release; return fake.Turn{} })
	server, replied := m.serve(), make(chan error)
	go func() {
		_, err := send(http.DefaultClient, server.URL, history(testenv.PNG(1, 32)))
		replied <- err
	}()
	testenv.Eventually(t, "the request has arrived", func() bool { return m.provider.Calls() == 1 })
	if err := server.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	testenv.Eventually(t, "it is stopping", func() bool { return strings.Contains(server.Output.String(), "stopping") })
	close(release)
	if replyErr, exitErr := <-replied, server.Wait(); replyErr != nil || exitErr != nil {
		t.Errorf("the reply: %v; the server: %v", replyErr, exitErr)
	}
	for line := range strings.Lines(server.Output.String()) {
		if !json.Valid([]byte(line)) {
			t.Errorf("not JSON: %s", line)
		}
	}
}

func TestStatusFindsTheServerAfterABadEdit(t *testing.T) {
	m := newMachine(t, "")
	server := m.serve()
	m.configure("mdoe: auto")
	status := func() (stdout, stderr string, err error) {
		cmd := m.command("status")
		cmd.Env = append(cmd.Env, "DSH_VISION_LISTEN="+strings.TrimPrefix(server.URL, "http://"))
		return outputs(cmd)
	}
	if stdout, stderr, err := status(); err != nil || !strings.Contains(stdout, "running at "+server.URL) || !strings.Contains(stdout, "mdoe") {
		t.Errorf("while it runs: %v\n%s%s", err, stdout, stderr)
	}
	m.configure("mdoe: auto\nlisten: " + strings.TrimPrefix(server.URL, "http://"))
	m.prints("running at "+server.URL, "status")
	server.Kill()
	if stdout, stderr, err := status(); err == nil || !strings.Contains(stderr, "mdoe") {
		t.Errorf("once it is down: %v\n%s%s", err, stdout, stderr)
	}
}

func TestServeSaysWhereImagesGo(t *testing.T) {
	m := newMachine(t, "")
	server := m.serve()
	testenv.Eventually(t, "the list is printed", func() bool { return strings.Contains(server.Output.String(), "OCR, on this machine") })
	if !strings.Contains(server.Output.String(), "(1) eyes at "+m.vision.URL) {
		t.Error("the describer is not listed")
	}
	m.refuses("dsh-vision stop", "serve", "--listen", strings.TrimPrefix(server.URL, "http://"))
}

func TestServeRefusesToStartWithARemedy(t *testing.T) {
	m, other := newMachine(t, ""), httptest.NewServer(http.NotFoundHandler())
	defer other.Close()
	m.refuses("another program", "serve", "--listen", other.Listener.Addr().String())
	m.refuses("access tokens", "serve", "--listen", "0.0.0.0:0")
	m.refuses("--upstream: routes.default.upstream", "serve", "--upstream", "api.test")
	m.configure("tokens: [{name: a, tokenEnv: UNSET}]")
	m.refuses("UNSET must be set", "serve", "--listen", "127.0.0.1:0")
}

func TestACompanysCertificateIsTrustedAsTheAgentTrustsIt(t *testing.T) {
	m := newMachine(t, "")
	behindTLS := func(address string) *httptest.Server {
		target, _ := url.Parse(address)
		server := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(target))
		server.Config.ErrorLog = log.New(io.Discard, "", 0)
		server.StartTLS()
		t.Cleanup(server.Close)
		return server
	}
	provider, vision := behindTLS(m.provider.URL), behindTLS(m.vision.URL)
	m.configure(fmt.Sprintf("routes: {default: {upstream: %q}}\ndescribers: [{baseURL: %q, model: %q, apiKeyEnv: VISION_KEY}]", provider.URL, vision.URL, m.vision.Model))
	if _, err := send(http.DefaultClient, m.serve().URL, history(testenv.PNG(2, 32)[:9])); err == nil || !strings.Contains(err.Error(), "certificate") {
		t.Errorf("without the variable: %v", err)
	}

	command := m.command("serve", "--listen", "127.0.0.1:0")
	authority := m.file("company.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: provider.Certificate().Raw}))
	command.Env = append(command.Env, "NODE_EXTRA_CA_CERTS="+authority)
	if told := m.forwarded(testenv.Serve(t, command), history(testenv.PNG(1, 32))).Text; !strings.Contains(told, "fake description") {
		t.Errorf("told: %s", told)
	}
}
