package main

import (
	"cmp"
	"fmt"
	"net/url"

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
		Long: `Remove descriptions, answers, originals and uploads. An image that is still in a
conversation is described again, which costs a call and the provider's prefix cache.`,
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
	originals, originalsErr := snapshot.Engine.Originals.List(ctx)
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
	ctx, snapshot := cmd.Context(), a.Current()
	if len(ids) == 0 {
		if err := snapshot.Forget(ctx, ""); err != nil {
			return err
		}
		cmd.PrintErrln("Every image is forgotten.")
	}
	for _, id := range ids {
		if !describe.IsID(id) {
			return fmt.Errorf("%q is not an image id; one looks like img_0123456789abcdef", id)
		}
		if err := snapshot.Forget(ctx, id); err != nil {
			return err
		}
		cmd.PrintErrln(id, "is forgotten.")
	}
	return nil
}
