package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/analyze"
	"github.com/dsh-vision/dsh-vision/internal/console"
	"github.com/dsh-vision/dsh-vision/internal/daemon"
	"github.com/dsh-vision/dsh-vision/settings"
)

func analyzeCommand() *cobra.Command {
	var (
		query  = analyze.Query{SaveCrop: true}
		server string
	)
	cmd := &cobra.Command{
		Use:   "analyze [flags] [--] FILE|ID...",
		Short: "Show what a model would be told of an image, or ask about it",
		Long: `Look at up to 8 images or documents: files, ids of images seen before, or "-" for standard input.
With no flags, it prints the text that the proxy gives a model.`,
		Example: `  dsh-vision analyze error.png
  dsh-vision analyze --instructions "Which test failed?" img_0123456789abcdef
  dsh-vision analyze --region "top right" screen.png
  dsh-vision analyze --task compare before.png after.png
  dsh-vision analyze --task locate --instructions "Save changes" screen.png
  dsh-vision analyze --task measure --region 640,360 screen.png
  dsh-vision analyze --task slide_review --pages 2-4 deck.pptx`,
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 && !term.IsTerminal(int(os.Stdin.Fd())) {
				names = []string{standardInput}
			}
			if err := query.Check(len(names)); err != nil {
				return err
			}
			started := time.Now()
			results, err := runQuery(cmd, query, names, server)
			if err != nil {
				return err
			}
			for _, result := range results {
				report(cmd, result, time.Since(started))
			}
			return printResults(cmd, results, query.JSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&query.Task), "task", "", fmt.Sprintf("the `TASK`, one of %v (default glance)", analyze.Tasks))
	flags.StringVar(&query.Instructions, "instructions", "", "your question, or what to locate, as `TEXT`")
	flags.StringVar(&query.Region, "region", "", "look only at a `REGION`: x,y,w,h or a point x,y, in pixels or fractions; or words")
	flags.StringVar((*string)(&query.Depth), "depth", "", fmt.Sprintf("the `DEPTH`, one of %v (default: the depth setting)", describe.Depths))
	flags.StringVar(&query.Describer, "describer", "", "ask only the describer of this `NAME`, or ocr")
	flags.StringVar(&query.Pages, "pages", "", "a document's `PAGES`, such as 1-3,7")
	flags.BoolVar(&query.JSON, "json", false, "print evidence as JSON, one object for each result")
	flags.StringVar(&server, "server", "", "have the server that runs on `ADDR` do the work")
	_ = cmd.RegisterFlagCompletionFunc("task", choices(analyze.Tasks)) // fails only for a flag that does not exist
	_ = cmd.RegisterFlagCompletionFunc("depth", choices(describe.Depths))
	return cmd
}

func choices[T ~string](values []T) cobra.CompletionFunc {
	return cobra.FixedCompletions(analyze.Names(values), cobra.ShellCompDirectiveNoFileComp)
}

func runQuery(cmd *cobra.Command, query analyze.Query, names []string, server string) (_ []analyze.Result, err error) {
	ctx := cmd.Context()
	if server != "" {
		if query.Inputs, err = readInputs(cmd, names, settings.Defaults().Limits.Body); err != nil {
			return nil, err
		}
		return console.Analyze(ctx, server, query)
	}

	a, err := openApp(cmd)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	// An agent's sandbox cannot write the state folder, but the server can.
	if listen := a.Current().Settings.Listen; !a.Cache.Works(ctx) && isServing(ctx, listen) {
		return runQuery(cmd, query, names, listen)
	}
	snapshot := a.Current()
	if query.Inputs, err = readInputs(cmd, names, snapshot.Settings.Limits.File); err != nil {
		return nil, err
	}
	if term.IsTerminal(int(os.Stderr.Fd())) {
		const clearLine = "\r\x1b[K"
		query.Progress = func(done, total int) { cmd.PrintErrf("%spage %d of %d", clearLine, done, total) }
		defer cmd.PrintErr(clearLine)
	}
	results, err := analyze.Run(ctx, a.Engine, describe.Caller{}, query)
	if slices.ContainsFunc(results, func(result analyze.Result) bool { return !result.Cached }) {
		a.Tidy(ctx) // there may be no server to do it
	}
	return results, err
}

func isServing(ctx context.Context, listen string) bool {
	_, err := daemon.Probe(ctx, listen)
	return err == nil
}

func readInputs(cmd *cobra.Command, names []string, limit settings.Size) (_ []analyze.Input, err error) {
	inputs := make([]analyze.Input, len(names))
	for i, name := range names {
		if inputs[i].Name = name; describe.IsID(name) {
			continue
		}
		switch inputs[i].Data, err = readInput(cmd, name, limit); {
		case errors.Is(err, fs.ErrNotExist):
			return nil, fmt.Errorf("there is no file %s; give a path, or a whole id such as img_0123456789abcdef", name)
		case err != nil:
			return nil, err
		}
	}
	return inputs, nil
}

func report(cmd *cobra.Command, result analyze.Result, took time.Duration) {
	how := "in " + took.Round(time.Millisecond).String()
	if result.Cached {
		how = "from the cache"
	}
	if result.Warning != "" && result.Boxes == nil { // with boxes, the text has it
		cmd.PrintErrln("OCR stands in, because", result.Warning)
	}
	if result.Page == 0 {
		cmd.PrintErrf("%s: by %s, %s\n", strings.Join(result.Images, " "), result.Describer, how)
	}
}

func printResults(cmd *cobra.Command, results []analyze.Result, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), analyze.Contents(results))
		return err
	}
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	for _, result := range results {
		if err := encoder.Encode(result); err != nil {
			return err
		}
	}
	return nil
}
