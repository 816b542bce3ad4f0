package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/internal/console"
	"github.com/dsh-vision/dsh-vision/internal/doctor"
)

func doctorCommand() *cobra.Command {
	var (
		asJSON bool
		listen string
	)
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the whole path of an image, and say how to mend each fault",
		Long: `Check the server, the settings, the agents, the keys, the describers, OCR and the
store. Each describer that the mode allows is sent one small generated image. The
exit status is 1 if there is a fault.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			sources, err := sourcesOf(cmd)
			if err != nil {
				return err
			}
			server, err := daemonOf(sources)
			if err != nil { // the report will have it
				server.Listen = likelyListen(sources, server.Listen)
			}
			server.Listen = cmp.Or(strings.Trim(strings.TrimPrefix(listen, "http://"), "/"), server.Listen)

			report := doctor.Run(cmd.Context(), sources, server, console.Examine)
			if err := cmd.Context().Err(); err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetIndent("", "  ")
				err = encoder.Encode(report)
			} else {
				err = report.Print(cmd.OutOrStdout())
			}
			if faults := report.Faults(); err == nil && faults > 0 {
				err = fmt.Errorf("found %s", english.Plural(faults, "fault", ""))
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	cmd.Flags().StringVar(&listen, "server", "", "look for the server on `ADDR`, if it was started with --listen")
	return cmd
}
