package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/catalog"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

const gitHubSite = "https://github.com"

func loginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "login copilot",
		Short: "Sign in to GitHub Copilot, to use it as a describer",
		Long: `Sign in to GitHub with a one-time code, and save the token in dsh-vision's
credentials file.

This use of Copilot is unofficial: it presents itself as GitHub's own editor
extension, may stop working, and may be against GitHub's terms.`,
		ValidArgs: []string{"copilot"},
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] != "copilot" {
				return errors.New(`say "login copilot"; other describers take a key, named by apiKeyEnv`)
			}
			return nil
		},
	}
	site := cmd.Flags().String("github", gitHubSite, "the GitHub site's `URL`, for an enterprise on ghe.com")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error { return loginCopilot(cmd, *site) }
	return cmd
}

func loginCopilot(cmd *cobra.Command, site string) error {
	home, err := dsh.FindHome()
	if err != nil {
		return err
	}
	// Read first, so that a damaged file does not waste a sign-in.
	if _, err := settings.LoadKeys(home); err != nil {
		return err
	}
	login, err := backend.CopilotLogin(cmd.Context(), site, func(page, code string) {
		cmd.PrintErrf("This use of Copilot is unofficial, and may be against GitHub's terms.\n\nOpen %s and enter the code %s\n", page, code)
	})
	if err != nil {
		return err
	}
	if err := settings.SaveKey(home, catalog.CopilotKeyName, login.Token); err != nil {
		return fmt.Errorf("save the token: %w", err)
	}
	address := ""
	if site != gitHubSite {
		address = fmt.Sprintf(", baseURL: %q", login.BaseURL)
	}
	cmd.PrintErrf("\nSigned in. To use Copilot, add it to the settings, with a model of your plan that takes images:\n\n"+
		"  describers:\n    - {api: copilot, model: gpt-6-luna%s}\n", address)

	keys, err := settings.LoadKeys(home)
	if key, source := keys.Lookup(catalog.CopilotKeyName); err == nil && key != login.Token {
		cmd.PrintErrf("\n%s is also set in %s, which comes first: remove it there.\n", catalog.CopilotKeyName, source)
	}
	return err
}
