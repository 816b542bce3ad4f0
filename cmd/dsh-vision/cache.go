package main

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/app"
)

func cacheCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cache", Short: "Show or clear what is stored", Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
	cmd.AddCommand(&cobra.Command{
		Use:   "stats",
		Short: "Show how much is stored",
		Args:  cobra.NoArgs,
		RunE:  withApp(printStats),
	}, &cobra.Command{
		Use:   "clear [ID...]",
		Short: "Forget the given images, or all of them",
		Long: `Remove an image with all that was made from it: descriptions, answers, comparisons,
pages, originals and uploads. An image that is still in a conversation is described
again, which costs a call and the provider's prefix cache.`,
		RunE: withApp(clearCache),
	})
	return cmd
}

func withApp(run func(*cobra.Command, *app.App, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		a, err := openApp(cmd)
		if err != nil {
			return err
		}
		defer a.Close()
		return run(cmd, a, args)
	}
}

func printStats(cmd *cobra.Command, a *app.App, _ []string) error {
	ctx, snapshot := cmd.Context(), a.Current()
	described, countErr := a.Cache.Count(ctx)
	originals, originalsErr := snapshot.Originals.List(ctx)
	uploads, uploadsErr := snapshot.Files.List(ctx)
	if err := cmp.Or(countErr, originalsErr, uploadsErr); err != nil {
		return fmt.Errorf("read the store: %w", err)
	}
	store := a.StorePath()
	if address, err := url.Parse(snapshot.Settings.Store); err == nil && address.Host != "" {
		store = address.Redacted()
	}
	size := func(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "store      %s\ndescribed  %d\noriginals  %d, %s of %s\nuploads    %d, %s of %s\n", store, described,
		len(originals), size(cache.TotalSize(originals)), size(int64(snapshot.Settings.Originals.MaxSize)),
		len(uploads), size(cache.TotalSize(uploads)), size(int64(snapshot.Settings.Limits.Uploads)))
	return err
}

func clearCache(cmd *cobra.Command, a *app.App, ids []string) error {
	for _, id := range ids {
		if !describe.IsID(id) {
			return fmt.Errorf("%q is not an image id; one looks like img_0123456789abcdef", id)
		}
	}
	if len(ids) == 0 {
		ids = []string{cache.EveryImage}
	}
	forgotten, err := a.Engine.Forget(cmd.Context(), ids...)
	if err != nil {
		return fmt.Errorf("not everything is forgotten yet; run this again when the store works: %w", err)
	}
	for _, id := range ids {
		if !slices.Contains(forgotten.Unknown, id) {
			cmd.PrintErrln(strings.Replace(id, cache.EveryImage, "Every image", 1), "is forgotten.")
		}
	}
	if forgotten.Remains != "" {
		cmd.PrintErrln(forgotten.Remains)
	}
	if forgotten.Unknown != nil {
		return fmt.Errorf("no image has the id %s; copy the id from the image's description, or from the console", strings.Join(forgotten.Unknown, " or "))
	}
	return nil
}
