package agents

import (
	"net/url"

	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

// AddressObstacle says why an address cannot become a route's upstream, or is nil.
// field is what the agent calls the address, and listens are the proxy's own.
func AddressObstacle(baseURL, field string, listens ...string) error {
	if route, _ := settings.RouteAt(baseURL, listens...); route != "" {
		return message.Errorf("pointed_by_hand", "it was pointed at the proxy by hand, so its real address is not known; put that back in %q", field)
	}
	switch address, err := url.Parse(baseURL); {
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		return message.Errorf("address_not_http", "its %q is not an http or https address; correct it", field)
	case address.User != nil || address.RawQuery != "" || address.Fragment != "":
		return message.Errorf("address_has_secret", "its %q holds a password or a query; move that to the provider's key or headers", field)
	}
	return nil
}
