package backend

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// OllamaAddress turns a value of OLLAMA_HOST into a base URL, as Ollama's own
// client reads it: a host, host:port, an IPv6 address, or a URL with a path.
func OllamaAddress(ollamaHost string) (string, error) {
	value := strings.TrimSpace(strings.Trim(strings.TrimSpace(ollamaHost), `"'`))
	scheme, rest, explicit := strings.Cut(value, "://")
	port := map[string]string{"http": "80", "https": "443"}[scheme]
	if !explicit {
		scheme, rest, port = "http", value, "11434"
	}
	host, path, _ := strings.Cut(rest, "/")
	if name, number, err := net.SplitHostPort(host); err == nil {
		host, port = name, number
	}
	host = strings.Trim(host, "[]")
	// A server told to listen everywhere is reached on loopback.
	if ip, err := netip.ParseAddr(host); err == nil && ip.IsUnspecified() {
		host = ""
		if ip.Is6() {
			host = "::1"
		}
	}
	address := strings.TrimRight(scheme+"://"+net.JoinHostPort(cmp.Or(host, "127.0.0.1"), port)+"/"+path, "/")
	_, badURL := url.Parse(address)
	if _, badPort := strconv.ParseUint(port, 10, 16); badURL != nil || badPort != nil || scheme != "http" && scheme != "https" {
		return "", fmt.Errorf("OLLAMA_HOST is %q: give a host, host:port or an http(s) URL", ollamaHost)
	}
	return address, nil
}

// OllamaModels lists by name the models of an Ollama server that take images
// and run on that server: its cloud entries would send images elsewhere.
func OllamaModels(ctx context.Context, baseURL string) ([]string, error) {
	server, err := ollamaAt(Config{API: "ollama", BaseURL: baseURL})
	if err != nil {
		return nil, err
	}
	names, err := server.models(ctx)
	if err != nil {
		return nil, cmp.Or[error](ctx.Err(), presentable(err, server.config))
	}
	return names, nil
}

func (o ollama) models(ctx context.Context) ([]string, error) {
	tags, err := o.get(ctx, "/api/tags")
	if err != nil {
		return nil, err
	}
	var names []string
	for _, model := range tags.Get("models").Array() {
		name := model.Get("name").Str
		if !inCloud(name, model) && !model.Get("capabilities").Exists() {
			// Older servers give capabilities for one model at a time. One that
			// fails has none, and does not hide the others.
			model, _ = o.show(ctx, name)
		}
		if !inCloud(name, model) && seesImages(model) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, ctx.Err()
}

func (o ollama) show(ctx context.Context, name string) (gjson.Result, error) {
	request, err := o.newPost(ctx, "/api/show", object{"model": name}, slotsFor(nil))
	if err != nil {
		return gjson.Result{}, err
	}
	return exchange(o.client, request)
}

func seesImages(model gjson.Result) bool {
	return model.Get(`capabilities.#(=="vision")`).Exists()
}

func inCloud(name string, model gjson.Result) bool {
	name = strings.ToLower(name)
	return model.Get("remote_host").Str != "" || model.Get("remote_model").Str != "" ||
		strings.HasSuffix(name, ":cloud") || strings.HasSuffix(name, "-cloud")
}
