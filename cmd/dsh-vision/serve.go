package main

import (
	"fmt"
	"io"
	"log/slog"
	"maps"
	"net"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gopkg.in/natefinch/lumberjack.v2"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/document"
	"github.com/dsh-vision/dsh-vision/internal/server"
	"github.com/dsh-vision/dsh-vision/settings"
)

func serveCommand() *cobra.Command {
	var (
		listen, upstream, logFile string
		sees                      []string
		background                bool
	)
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the proxy",
		Example: `  dsh-vision serve
  dsh-vision serve --upstream https://openrouter.ai/api --sees qwen/qwen3-vl-32b-instruct`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := sourcesOf(cmd)
			if err != nil {
				return err
			}
			for _, flag := range []settings.Flag{
				{Name: "--listen", Path: "listen", Values: []string{listen}},
				{Name: "--upstream", Path: "routes.default.upstream", Values: []string{upstream}},
				{Name: "--sees", Path: "routes.default.sees", Values: sees},
			} {
				if cmd.Flags().Changed(flag.Name[len("--"):]) {
					sources.Flags = append(sources.Flags, flag)
				}
			}
			output := cmd.ErrOrStderr()
			if logFile != "" {
				bounded := &lumberjack.Logger{Filename: logFile, MaxSize: 5, MaxBackups: 1}
				defer bounded.Close()
				output = bounded
			}
			return serve(cmd, sources, output, background)
		},
	}
	cmd.Flags().StringVar(&listen, "listen", "", "listen on `ADDR` (default 127.0.0.1:3081)")
	cmd.Flags().StringVar(&upstream, "upstream", "", "the provider's `URL` (default https://api.deepseek.com)")
	cmd.Flags().StringSliceVar(&sees, "sees", nil, "a `MODEL` of the provider's that takes images; may be repeated, and may hold *")
	cmd.Flags().StringVar(&logFile, "log", "", "log to `FILE`, of at most 5 MB and one older copy, instead of standard error")
	cmd.Flags().BoolVar(&background, "background", false, "an agent is starting the server")
	_ = cmd.Flags().MarkHidden("background") // it fails only for a flag that is not there
	return cmd
}

func serve(cmd *cobra.Command, sources settings.Sources, output io.Writer, background bool) error {
	ctx := cmd.Context()
	s, err := settings.Load(sources)
	if err != nil {
		return err
	}
	// Listening comes first: a client that connects now waits instead of being refused.
	listener, err := server.Listen(ctx, s.Listen)
	if err != nil {
		return err
	}
	defer listener.Close()

	if program, err := os.Executable(); err == nil {
		document.CompileCommand = []string{program, compileCommand().Use}
	}
	metrics := server.NewMetrics()
	a, err := app.Open(ctx, app.Options{Sources: sources, Log: newLogger(output, s.Log), Background: background, Observer: metrics, OnSettings: limitMemory})
	if err != nil {
		return err
	}
	defer a.Close()
	if !background {
		if err := saveManualRun(sources, s); err != nil {
			a.Log.Warn("a server that an agent starts later will not know of this one's upstream", "error", err)
		}
	}
	go announce(cmd, a, listener.Addr())
	return server.New(a, metrics, version()).Serve(ctx, listener)
}

// saveManualRun lets a later server on this address tell whether its default
// route leads to the same provider.
func saveManualRun(sources settings.Sources, s *settings.Settings) error {
	if strings.HasSuffix(s.Listen, ":0") {
		return nil // no later server gets this port
	}
	var run daemon.ManualRun
	if route := s.Routes[settings.DefaultRoute]; s.Origins["routes.default.upstream"].Layer > settings.FromFile {
		run = daemon.NewManualRun(route.Upstream, route.URL.Host)
	}
	return run.Save(settings.StateDir(sources.Home), s.Listen)
}

// limitMemory has the garbage collector work harder as the heap nears what the
// budgets allow, where it would otherwise let it grow to twice what is in use.
func limitMemory(s *settings.Settings) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(int64(s.Limits.Buffered)*3/2 + 32<<20)
	}
}

func newLogger(output io.Writer, options settings.Log) *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(options.Level)) // the settings have been checked
	if options.Format == "json" {
		return slog.New(slog.NewJSONHandler(output, &slog.HandlerOptions{Level: level}))
	}
	return slog.New(slog.NewTextHandler(output, &slog.HandlerOptions{Level: level}))
}

// announce tells the user where requests and images will go.
func announce(cmd *cobra.Command, a *app.App, address net.Addr) {
	snapshot, base := a.Current(), daemon.URL(address.String())
	a.Log.Info("serving", "version", version(), "url", base, "console", base+"/_vision/", "mode", snapshot.Settings.Mode)
	for _, name := range slices.Sorted(maps.Keys(snapshot.Proxy.Routes)) {
		url, upstream := base+"/r/"+name, snapshot.Proxy.Routes[name].URL
		if name == settings.DefaultRoute {
			url = base
		}
		a.Log.Info("route", "url", url, "upstream", upstream.Scheme+"://"+upstream.Host+upstream.Path)
	}
	for i, line := range snapshot.Plan(cmd.Context()) {
		a.Log.Info(fmt.Sprintf("images go to (%d) %s", i+1, line))
	}
	for _, key := range snapshot.Settings.Ignored {
		a.Log.Warn("an unknown key in DSH's settings is ignored", "key", key)
	}
	if snapshot.DSHProblem != nil {
		a.Log.Warn("DSH's models cannot be used as describers", "error", snapshot.DSHProblem)
	}
}
