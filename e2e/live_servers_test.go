//go:build e2e && live

package e2e

import (
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

const (
	liveModel = "smolvlm"
	// liveTextModel is liveModel without its image encoder. It comes first by
	// name, so a search has to pass over it.
	liveTextModel = "a-text-model"
	liveKey       = "sk-live-key"
)

func liveModelFile(t *testing.T, name string) string {
	path := testenv.Path(".tools/smolvlm/" + name)
	if _, err := os.Stat(path); err != nil {
		testenv.Missing(t, `the model is not installed; run "make live"`)
	}
	return path
}

// startLlamaCpp serves liveModel to callers with liveKey, and returns its URL.
func startLlamaCpp(t *testing.T) string {
	address := testenv.FreeAddress()
	host, port, _ := net.SplitHostPort(address)
	server := exec.Command(testenv.Tool(t, "llama-server"), "--offline", "--host", host, "--port", port, "--api-key", liveKey,
		"--model", liveModelFile(t, "model.gguf"), "--mmproj", liveModelFile(t, "mmproj.gguf"), "--parallel", "1")
	// conda-forge's build has no AVX, and encodes an image twice as fast through BLAS.
	server.Env = append(testenv.Environ(t.TempDir()), "MTMD_BACKEND_DEVICE=BLAS")
	startModelServer(t, server, "http://"+address+"/health")
	return "http://" + address
}

// startOllama serves liveModel and liveTextModel, and returns its URL.
func startOllama(t *testing.T) string {
	address, home := "http://"+testenv.FreeAddress(), t.TempDir()
	ollama := func(args ...string) *exec.Cmd {
		command := exec.Command(testenv.Tool(t, "ollama"), args...)
		command.Env = append(testenv.Environ(home), "OLLAMA_HOST="+address, "OLLAMA_NO_CLOUD=1")
		return command
	}
	startModelServer(t, ollama("serve"), address)

	text := fmt.Sprintf(`FROM %q
TEMPLATE "<|im_start|>User: {{ .Prompt }}<end_of_utterance>
Assistant:"
PARAMETER temperature 0
`, liveModelFile(t, "model.gguf"))
	vision := text + fmt.Sprintf("FROM %q\n", liveModelFile(t, "mmproj.gguf"))
	for name, modelfile := range map[string]string{liveTextModel: text, liveModel: vision} {
		path := filepath.Join(home, name)
		testenv.Write(t, path, modelfile)
		if output, err := ollama("create", name, "--file", path).CombinedOutput(); err != nil {
			t.Fatalf("ollama create %s: %v\n%s", name, err, output)
		}
	}
	return address
}

// startModelServer returns once the health URL answers 200.
func startModelServer(t *testing.T, command *exec.Cmd, health string) {
	server := testenv.Start(t, command)
	t.Cleanup(func() {
		// A killed Ollama would leave its runner behind.
		_ = server.Signal(os.Interrupt) // it may have ended already
		testenv.Eventually(t, "the model server has ended", server.Ended)
	})
	testenv.Eventually(t, "the model server is up", func() bool {
		if server.Ended() {
			t.Fatalf("the model server ended: %v", server.Wait())
		}
		time.Sleep(50 * time.Millisecond) // Ollama logs each call
		response, err := http.Get(health)
		if err != nil {
			return false
		}
		defer response.Body.Close()
		return response.StatusCode == http.StatusOK
	})
}
