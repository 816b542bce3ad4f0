// Command dsh-vision lets text-only models work with images.
package main

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/picture/codec"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	if program, err := os.Executable(); err == nil {
		codec.Command = []string{program, decodeName}
	}
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "dsh-vision:", err)
		os.Exit(1)
	}
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "dsh-vision",
		Short: "Let text-only models work with images",
		Long: `dsh-vision sits between a coding agent and its provider, and swaps each image
for a description from a vision model or from OCR.

For DSH, Claude Code, Codex or OpenCode, run "dsh-vision setup" once. For any
other client, run "dsh-vision serve".`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().String("config", "", "read settings from `FILE` instead of $DSH_HOME/dsh-vision/settings.yaml")
	root.AddCommand(
		analyzeCommand(),
		cacheCommand(),
		compileCommand(),
		decodeCommand(),
		doctorCommand(),
		mcpCommand(),
		loginCommand(),
		ocrCommand(),
		serveCommand(),
		setupCommand(),
		statusCommand(),
		stopCommand(),
		versionCommand(),
	)
	return root
}

// sourcesOf returns where a command's settings come from.
func sourcesOf(cmd *cobra.Command) (settings.Sources, error) {
	home, err := dsh.FindHome()
	if err != nil {
		return settings.Sources{}, err
	}
	sources := settings.Sources{Home: home}
	if config := cmp.Or(cmd.Flag("config").Value.String(), os.Getenv("DSH_VISION_CONFIG")); config != "" {
		sources.Config, err = filepath.Abs(config)
	}
	return sources, err
}

func loadSettings(cmd *cobra.Command) (*settings.Settings, error) {
	sources, err := sourcesOf(cmd)
	if err != nil {
		return nil, err
	}
	return settings.Load(sources)
}

// openApp opens the product for a command, which reports failures itself and so
// logs only faults of the store.
func openApp(cmd *cobra.Command) (*app.App, error) {
	sources, err := sourcesOf(cmd)
	if err != nil {
		return nil, err
	}
	log := slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelError}))
	return app.Open(cmd.Context(), app.Options{Sources: sources, Log: log})
}
