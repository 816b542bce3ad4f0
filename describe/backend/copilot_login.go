package backend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"golang.org/x/oauth2"
)

// copilotClientID is the public id of GitHub's Copilot app. Only tokens issued
// to it can be traded for Copilot's.
const copilotClientID = "Iv1.b507a08c87ecfe98"

// CopilotAccount is what a copilot describer needs.
type CopilotAccount struct {
	Token   string
	BaseURL string // the API of the site that the token is for
}

// CopilotLogin signs in to a GitHub site by device code. It calls show with the
// page to open and the code to enter there, then waits for the user.
func CopilotLogin(ctx context.Context, site string, show func(page, code string)) (CopilotAccount, error) {
	site = strings.TrimRight(site, "/")
	if !strings.Contains(site, "://") {
		site = "https://" + site
	}
	token, err := deviceFlow(ctx, site, show)
	return CopilotAccount{Token: token, BaseURL: strings.Replace(site, "://", "://api.", 1)}, err
}

func deviceFlow(ctx context.Context, site string, show func(page, code string)) (string, error) {
	app := oauth2.Config{
		ClientID: copilotClientID,
		Scopes:   []string{"read:user"},
		Endpoint: oauth2.Endpoint{
			DeviceAuthURL: site + "/login/device/code",
			TokenURL:      site + "/login/oauth/access_token",
			AuthStyle:     oauth2.AuthStyleInParams,
		},
	}
	client := newClient(Config{})
	client.Timeout = 30 * time.Second
	ctx = context.WithValue(ctx, oauth2.HTTPClient, client)

	device, err := app.DeviceAuth(ctx)
	if err != nil {
		return "", fmt.Errorf("asking %s for a sign-in code: %w", site, loginError(err))
	}
	if device.UserCode == "" {
		return "", fmt.Errorf("%s gave no sign-in code: check that it is a GitHub site", site)
	}
	show(device.VerificationURI, device.UserCode)
	token, err := app.DeviceAccessToken(ctx, device)
	if err == nil {
		return token.AccessToken, nil
	}
	if !device.Expiry.IsZero() && time.Now().After(device.Expiry) {
		return "", errCodeExpired
	}
	return "", loginError(err)
}

var errCodeExpired = errors.New("the code expired before it was entered: run the command again")

func loginError(err error) error {
	refused, ok := errors.AsType[*oauth2.RetrieveError](err)
	switch {
	case !ok:
		return err
	case refused.ErrorCode == "expired_token":
		return errCodeExpired
	case refused.ErrorCode == "access_denied":
		return errors.New("the sign-in was declined on GitHub")
	}
	// The library's own message holds the whole reply, which may be a web page.
	return errors.New(cmp.Or(refused.ErrorDescription, refused.ErrorCode, refused.Response.Status))
}
