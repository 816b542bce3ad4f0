package daemon

import (
	"bytes"
	"encoding/json"
	"net"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// ManualRun is what the default route stood for when the user last ran the
// server by hand. A server in the background has none of that command's flags.
type ManualRun struct {
	// Host is that of an upstream which a flag or a variable gave, and Digest is
	// a hash of the whole, whose query may hold a key. Both are empty without one.
	Host   string `json:"host,omitempty"`
	Digest string `json:"sha256,omitempty"`
}

// NewManualRun describes a run whose upstream a flag or a variable gave.
func NewManualRun(upstream, host string) ManualRun {
	return ManualRun{Host: host, Digest: hash(upstream)}
}

// Contradicts reports whether the run was given another upstream than this.
func (m ManualRun) Contradicts(upstream string) bool {
	return m.Digest != "" && m.Digest != hash(upstream)
}

// Save keeps the run as the last one on listen.
func (m ManualRun) Save(dir, listen string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	text, _ := json.Marshal(m) // two strings
	return atomic.WriteFile(manualFile(dir, listen), bytes.NewReader(text))
}

// LastManualRun returns the last run on listen, and whether there was one.
func LastManualRun(dir, listen string) (run ManualRun, found bool) {
	text, err := os.ReadFile(manualFile(dir, listen))
	return run, err == nil && json.Unmarshal(text, &run) == nil
}

func manualFile(dir, listen string) string {
	_, port, _ := net.SplitHostPort(listen) // the settings have been checked
	return filepath.Join(dir, "server.manual-"+port+".json")
}
