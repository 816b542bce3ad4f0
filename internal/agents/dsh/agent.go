// Package dsh connects DSH to the proxy, and disconnects it again.
//
// Every run starts by undoing the last one in memory, so it always plans from
// DSH's files as the user would have them, and never from its own edits.
package dsh

import (
	"os/exec"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	dshfiles "github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Agent is the DSH of one home.
type Agent struct {
	Home dshfiles.Home
	// Version is DSH's. If it is empty, Connect finds it out.
	Version string
}

// Name implements agents.Agent.
func (Agent) Name() string { return "dsh" }

// Title implements agents.Agent.
func (Agent) Title() string { return "DSH" }

// Folder implements agents.Agent.
func (a Agent) Folder() string { return string(a.Home) }

// Present implements agents.Agent.
func (a Agent) Present() bool {
	_, err := exec.LookPath("dsh")
	return err == nil || a.Version != "" || a.Home.IsUsed() || a.Recorded() != nil
}

// Recorded implements agents.Agent.
func (a Agent) Recorded() *agents.Recorded {
	last, text, err := readRecord(a.Home)
	if err == nil && text == nil {
		return nil
	}
	return &last.Recorded // a damaged record still stands for a connection
}
