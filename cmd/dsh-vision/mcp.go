package main

import (
	"context"
	"log/slog"
	"os"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/internal/tool"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

// handshakeDelay bounds how long the MCP handshake waits for the server. Agents
// send their first request as soon as the handshake is done.
const handshakeDelay = 5 * time.Second

func mcpCommand() *cobra.Command {
	var listTool bool
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve MCP on standard input and output, and keep the server running",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := sourcesOf(cmd)
			if err != nil {
				return err
			}
			unsetDotEnv(sources.Home)
			defer keepServer(cmd, sources)()

			product := lazyApp{cmd: cmd}
			defer product.close()
			// With bad settings the tool is listed, and a call says what is wrong.
			if s, err := settings.Load(sources); err == nil && !cmd.Flags().Changed("tool") {
				listTool = !s.Tool.Minimal
			}
			server := tool.NewServer(tool.Options{Version: version(), Files: true, Minimal: !listTool, App: product.open})
			if err := server.Run(cmd.Context(), &mcp.StdioTransport{}); cmd.Context().Err() == nil {
				return err
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&listTool, "tool", true, "list the tool or not, whatever the setting tool.minimal says")
	return cmd
}

// lazyApp opens the product when the tool is first called, which in most runs
// of an agent is never.
type lazyApp struct {
	cmd *cobra.Command

	mu  sync.Mutex
	app *app.App
}

func (l *lazyApp) open() (_ *app.App, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.app == nil {
		l.app, err = openApp(l.cmd)
	}
	return l.app, err
}

func (l *lazyApp) close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.app != nil {
		l.app.Close()
	}
}

// unsetDotEnv drops the variables that DSH took from its home's .env. In our
// environment they would outrank its credentials, and miss later edits.
func unsetDotEnv(home dsh.Home) {
	variables, _ := home.DotEnv() // the server reports a file that cannot be read
	for name, value := range variables {
		if os.Getenv(name) == value {
			os.Unsetenv(name)
		}
	}
}

// keepServer starts the server, and starts it again whenever it dies, until the
// returned function is called. The server outlives that.
func keepServer(cmd *cobra.Command, sources settings.Sources) (release func()) {
	keeper := daemon.Keeper{
		Load:    func() (daemon.Daemon, error) { return daemonOf(sources) },
		Started: func(ctx context.Context, listen string) error { return setup.Follow(ctx, sources, listen) },
		Log:     slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)),
	}
	ctx, cancel := context.WithCancel(cmd.Context())
	checked, done := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(done)
		keeper.Check(ctx)
		close(checked)
		keeper.Run(ctx)
	}()
	select {
	case <-checked:
	case <-time.After(handshakeDelay):
	}
	return func() {
		cancel()
		<-done // it may hold DSH's lock, which nobody else would clear
	}
}
