//go:build e2e

// Package e2e runs real clients against the built binary. `make e2e` installs them.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// binary is the product, built from this checkout.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "dsh-vision-e2e-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "dsh-vision")
	if output, err := exec.Command("go", "build", "-o", binary, testenv.Path("cmd/dsh-vision")).CombinedOutput(); err != nil {
		panic(fmt.Sprintf("build: %v\n%s", err, output))
	}
	m.Run()
}

// serve runs the proxy on a free port in front of upstream, with the settings in a DSH home.
func serve(t *testing.T, home, upstream string, env ...string) *testenv.Process {
	t.Helper()
	cmd := exec.Command(binary, "serve", "--listen", "127.0.0.1:0", "--upstream", upstream)
	cmd.Env = append(testenv.Environ(home), env...)
	return testenv.Serve(t, cmd)
}
