// Package agents is what setup, status and doctor know of a coding agent. Each
// agent has a package below this one.
package agents

import (
	"context"
	"runtime"
	"strings"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// Agent is one installation of a coding agent. Its methods only read: what
// they would change comes back as a Plan.
type Agent interface {
	// Name is what "dsh-vision setup" calls it, and Title is what its makers do.
	Name() string
	Title() string
	// Folder holds its settings.
	Folder() string
	// Present reports whether it is installed, or has left files.
	Present() bool
	// Recorded returns what setup noted when it connected the agent, or nil.
	Recorded() *Recorded
	// Connect plans to route its text-only models through the proxy. The plan is
	// empty if that is so already.
	Connect(ctx context.Context, options Options) (*Plan, error)
	// Disconnect plans to take out what setup put in. The plan is nil if setup has not run.
	Disconnect() (*Plan, error)
	// Follow plans to move the addresses that setup wrote to a new listener. The
	// plan is nil if there are none, or if setup ran with other settings.
	Follow(sources settings.Sources, listen string) (*Plan, error)
}

// Options says how to connect an agent.
type Options struct {
	// Sources finds the product's settings, which get the routes. Its Config, if
	// set, must be absolute.
	Sources settings.Sources
	// ServerIsUp is set if a connected agent may be in the middle of a turn.
	ServerIsUp bool
	Recorded
}

// ProgramPath is the path by which every agent starts the product.
func ProgramPath(home dsh.Home) string {
	if runtime.GOOS == "windows" {
		return home.Path("bin", "dsh-vision.exe")
	}
	return home.Path("bin", "dsh-vision")
}

// IsProgram reports whether a command is the product, wherever it is installed.
func IsProgram(command string) bool {
	return strings.HasSuffix(strings.TrimSuffix(command, ".exe"), "dsh-vision")
}

// RouteURL is the base URL of a route on a proxy that listens on listen.
func RouteURL(listen, route string) string {
	if route == settings.DefaultRoute {
		return daemon.URL(listen)
	}
	return daemon.URL(listen) + "/r/" + route
}
