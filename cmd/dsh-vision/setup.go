package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/internal/setup"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

type setupFlags struct {
	dryRun, yes, undo, minimal bool
	dshVersion                 string
}

func setupCommand() *cobra.Command {
	var flags setupFlags
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Connect DSH to the proxy, or disconnect it",
		Long: `Point each of DSH's providers that has text-only models at the proxy, let those
models take images, and have DSH start the server. It shows the change and asks
first. Run it again after adding a model to DSH, or upgrading DSH.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := sourcesOf(cmd)
			if err != nil {
				return err
			}
			if flags.undo {
				return disconnect(cmd, sources, flags)
			}
			return connect(cmd, sources, flags)
		},
	}
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "show the change and write nothing")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&flags.undo, "undo", false, "take out what setup put in, and stop the server")
	cmd.Flags().BoolVar(&flags.minimal, "minimal", false, "add no tool to DSH; the model looks again through the shell")
	cmd.Flags().StringVar(&flags.dshVersion, "dsh-version", "", "DSH's `VERSION`, if it cannot be asked")
	cmd.MarkFlagsMutuallyExclusive("undo", "minimal")
	return cmd
}

func connect(cmd *cobra.Command, sources settings.Sources, flags setupFlags) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	release, err := findRelease(cmd, sources.Home, flags.dshVersion)
	if err != nil {
		return err
	}
	plan, err := setup.Connect(setup.Options{Sources: sources, Release: release, Executable: executable(), Minimal: flags.minimal})
	if err != nil {
		return err
	}
	server, err := daemonOf(sources)
	if err != nil {
		return err
	}
	// DSH would send its keys to whatever has the address.
	if _, err := server.Find(ctx); err != nil && !errors.Is(err, daemon.ErrDown) {
		return err
	}

	fmt.Fprintf(out, "DSH %s in %s\n", release.Version, sources.Home)
	if release.Unchecked() {
		fmt.Fprintln(out, "This DSH is newer than dsh-vision knows. If a default model goes missing, add it to DSH's list.")
	}
	for _, outcome := range plan.Providers {
		printOutcome(out, outcome)
	}
	if applied, err := review(cmd, plan, flags); err != nil || !applied {
		return err
	}
	fmt.Fprintln(out, "\nStart DSH as always; it starts the server. To disconnect: dsh-vision setup --undo")

	a, err := openApp(cmd)
	if err != nil {
		return fmt.Errorf("DSH is connected, but the server will not start: %w", err)
	}
	defer a.Close()
	fmt.Fprintln(out, "\nImages go to the first of these that answers:")
	for i, line := range a.Current().Plan(ctx) {
		fmt.Fprintf(out, "  %d. %s\n", i+1, line)
	}
	return nil
}

func disconnect(cmd *cobra.Command, sources settings.Sources, flags setupFlags) error {
	plan, err := setup.Disconnect(sources.Home)
	if err != nil {
		return err
	}
	if plan == nil {
		fmt.Fprintf(cmd.OutOrStdout(), "Nothing to undo: there is no record of setup in %s.\n", sources.Home)
		return nil
	}
	if applied, err := review(cmd, plan, flags); err != nil || !applied {
		return err
	}
	fmt.Fprintln(cmd.OutOrStdout(), "\nDSH is disconnected.")
	if err := stop(cmd, sources); err != nil {
		cmd.PrintErrln("No server was stopped:", err)
	}
	return nil
}

func findRelease(cmd *cobra.Command, home dsh.Home, version string) (_ dsh.Release, err error) {
	if version == "" {
		if version, err = home.InstalledVersion(cmd.Context()); err != nil {
			return dsh.Release{}, fmt.Errorf("%w; start DSH once, or give --dsh-version", err)
		}
	}
	return dsh.ReleaseOf(version)
}

// review shows a plan, and applies it if the flags or the user say so.
func review(cmd *cobra.Command, plan *setup.Plan, flags setupFlags) (applied bool, err error) {
	out := cmd.OutOrStdout()
	if plan.Empty() {
		fmt.Fprintln(out, "\nNothing needs to change.")
	} else {
		fmt.Fprint(out, "\n", plan.Diff())
	}
	if flags.dryRun {
		return false, nil
	}
	if !flags.yes && !plan.Empty() {
		if err := confirm(cmd); err != nil {
			return false, err
		}
	}
	return true, plan.Apply(cmd.Context())
}

func confirm(cmd *cobra.Command) error {
	cmd.PrintErr("\nMake these changes? [y/N] ")
	answers := make(chan string, 1)
	go func() { // so that Ctrl-C need not wait for a line
		line, _ := bufio.NewReader(cmd.InOrStdin()).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case answer := <-answers:
		if answer == "y" || answer == "yes" {
			return nil
		}
	case <-cmd.Context().Done():
	}
	return errors.New(`nothing was changed; answer "y", or give --yes`)
}

func printOutcome(out io.Writer, outcome setup.Outcome) {
	fmt.Fprintf(out, "\n%s (%s)\n", outcome.Provider, outcome.File)
	switch {
	case outcome.Obstacle != "":
		fmt.Fprintf(out, "  left alone: %s, and run setup again\n", outcome.Obstacle)
	case outcome.URL == "":
		fmt.Fprintln(out, "  left alone: none of its models is known to be text-only")
	default:
		fmt.Fprintf(out, "  %s -> %s\n  gets descriptions: %s\n", outcome.URL, outcome.Upstream, someOf(outcome.TextOnly))
		if len(outcome.Seeing) > 0 {
			fmt.Fprintf(out, "  gets real images: %s\n", someOf(outcome.Seeing))
		}
	}
	if len(outcome.Unknown) > 0 {
		fmt.Fprintf(out, "  not known to see or not: %s; give each \"input: [text]\" or \"input: [text, image]\", and run setup again\n", someOf(outcome.Unknown))
	}
}

func someOf(models []string) string {
	const shown = 6
	if len(models) <= shown {
		return strings.Join(models, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(models[:shown], ", "), len(models)-shown)
}
