package doctor

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/agents"
	"github.com/dsh-vision/dsh-vision/internal/app"
	"github.com/dsh-vision/dsh-vision/internal/trust"
	"github.com/dsh-vision/dsh-vision/settings"
	"github.com/dsh-vision/dsh-vision/settings/dsh"
)

const maxListing = 16 << 20

// listingClient follows no redirect, which would take the key to another host.
var listingClient = &http.Client{
	Timeout:       10 * time.Second,
	Transport:     trust.Transport(http.DefaultTransport.(*http.Transport).Clone()),
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// checkListings compares each list of models that setup wrote with the provider's
// own. DSH stops following that once it has a list, or another address.
func checkListings(ctx context.Context, snapshot *app.Snapshot, outcomes []agents.Outcome) (checks []Check) {
	var asked []string
	for _, outcome := range outcomes {
		key, _ := snapshot.Keys.Lookup(outcome.KeyEnv)
		if outcome.Provider != dsh.DeepSeekProvider || outcome.Route == "" || outcome.Now.Route == "" || key == "" || slices.Contains(asked, outcome.Upstream) {
			continue
		}
		asked = append(asked, outcome.Upstream)
		var found []Check
		if listed, err := fetchListing(ctx, outcome.Upstream, key); err != nil {
			found = []Check{DSH.found(Note, "listing_unread", "The provider's list of models could not be read: %s", err)}
		} else {
			found = compareListing(outcome, snapshot.Settings.Routes[outcome.Route], listed)
		}
		for _, check := range found {
			checks = append(checks, check.about(outcome.Label()))
		}
	}
	return checks
}

func compareListing(outcome agents.Outcome, route settings.Route, listed []gjson.Result) (checks []Check) {
	written := slices.Concat(outcome.TextOnly, outcome.Seeing)
	gone := slices.Clone(written)
	var added, seeing []string
	for _, model := range listed {
		id := model.Get("id").Str
		gone = slices.DeleteFunc(gone, func(other string) bool { return other == id })
		switch sees := model.Get(`input_modalities.#(=="image")`).Exists(); {
		case !slices.Contains(written, id) && outcome.WritesList:
			added = append(added, id)
		case sees && slices.Contains(outcome.TextOnly, id) && !route.IsSeeing(id):
			seeing = append(seeing, id)
		}
	}
	if len(added) > 0 {
		checks = append(checks, DSH.found(Warning, "listing_has_more", "The provider has models that DSH's list lacks: %s", agents.SomeOf(added)).
			remedy("add_listed_model", "To use one, add it to the provider's models in DSH, and run `dsh-vision setup` again"))
	}
	if len(gone) > 0 {
		checks = append(checks, DSH.found(Warning, "listing_has_fewer", "The provider does not list these models of DSH's: %s", agents.SomeOf(gone)).
			remedy("remove_unlisted_models", "If they fail, take them out of the provider's models in DSH"))
	}
	if len(seeing) > 0 {
		checks = append(checks, DSH.found(Warning, "listing_says_seeing", "These models get descriptions, but the provider says that they see: %s", agents.SomeOf(seeing)).
			remedy("add_to_sees", "Add them to `sees` of the route %s", outcome.Route))
	}
	if checks == nil {
		return []Check{DSH.found(OK, "listing_agrees", "DSH's list of models agrees with the provider's")}
	}
	return checks
}

// fetchListing asks the provider itself, since the proxy would add image input to
// each model. It tries where gateways list their models, and then where DeepSeek does.
func fetchListing(ctx context.Context, baseURL, key string) (listed []gjson.Result, err error) {
	base, err := url.Parse(baseURL)
	if err != nil {
		return nil, err
	}
	for _, path := range []string{strings.TrimSuffix(base.Path, "/v1") + "/v1/models", "/models"} {
		address := url.URL{Scheme: base.Scheme, Host: base.Host, Path: path}
		if listed, err = getModels(ctx, address.String(), key); err == nil {
			break
		}
	}
	return listed, err
}

func getModels(ctx context.Context, address, key string) ([]gjson.Result, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("X-Api-Key", key)
	response, err := listingClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP %d", response.StatusCode)
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxListing))
	if err != nil {
		return nil, err
	}
	if models := gjson.GetBytes(body, "data"); models.IsArray() {
		return models.Array(), nil
	}
	return nil, errors.New("the reply is no list of models")
}
