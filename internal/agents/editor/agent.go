package editor

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Agent is one installation of an agent.
type Agent struct {
	Config
	home    dsh.Home
	inShell bool
}

// InShell returns an agent as it would run from this process: with its variables,
// and in its current folder.
func InShell(home dsh.Home, config Config) *Agent { return &Agent{config, home, true} }

// Connected returns the installations of one agent that setup has connected. They
// go by their files alone, whatever this process has in its environment.
func Connected[C Config](home dsh.Home) []*Agent {
	var found []*Agent
	for _, path := range recordFiles(home, (*new(C)).Name()) {
		var config C
		// A damaged record is reported when the agent is next looked at from a shell.
		if last, _, err := readRecord(path); err == nil && json.Unmarshal(last.Place, &config) == nil {
			found = append(found, &Agent{Config: config, home: home})
		}
	}
	return found
}

// recordFile differs by folder, since people keep one for each account.
func (a *Agent) recordFile() string {
	return filepath.Join(recordFolder(a.home), fmt.Sprintf("%s-%.8s.json", a.Name(), agents.Digest(a.Folder())))
}

// Present implements agents.Agent.
func (a *Agent) Present() bool {
	_, errCommand := exec.LookPath(a.Name())
	_, errFolder := os.Stat(a.Folder())
	return errCommand == nil || errFolder == nil || a.Recorded() != nil
}

// Recorded implements agents.Agent.
func (a *Agent) Recorded() *agents.Recorded {
	last, text, err := readRecord(a.recordFile())
	if err == nil && text == nil {
		return nil
	}
	return &last.Recorded // a damaged record still stands for a connection
}
