package server

import (
	"net/http"
	"strconv"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/proxy"
)

// Metrics counts the server's work for Prometheus. Its labels all come from the
// settings, so a caller cannot multiply them.
type Metrics struct {
	registry               *prometheus.Registry
	requests, images, hits *prometheus.CounterVec
	failures, tokens       *prometheus.CounterVec
	waits, calls           *prometheus.HistogramVec
}

// NewMetrics returns metrics that are all zero.
func NewMetrics() *Metrics {
	registry := prometheus.NewRegistry()
	counter := func(name, help string, labels ...string) *prometheus.CounterVec {
		return promauto.With(registry).NewCounterVec(prometheus.CounterOpts{Namespace: "dsh_vision", Name: name, Help: help}, labels)
	}
	seconds := func(name, help string, labels ...string) *prometheus.HistogramVec {
		buckets := []float64{0.005, 0.05, 0.25, 1, 2.5, 5, 10, 20, 40, 80, 160}
		return promauto.With(registry).NewHistogramVec(prometheus.HistogramOpts{Namespace: "dsh_vision", Name: name, Help: help, Buckets: buckets}, labels)
	}
	return &Metrics{
		registry: registry,
		requests: counter("requests_total", "Proxied requests.", "route", "status"),
		images:   counter("images_total", "Images and PDFs in requests.", "route"),
		hits:     counter("cache_hits_total", "Images whose text was stored already.", "route"),
		waits:    seconds("image_wait_seconds", "How long a request was held for its images.", "route"),
		calls:    seconds("describer_seconds", "How long a call to a describer took.", "describer"),
		failures: counter("describer_failures_total", "Calls to a describer that gave no text.", "describer", "kind"),
		tokens:   counter("describer_tokens_total", "Tokens that describers reported.", "describer", "direction"),
	}
}

// Request implements app.Observer.
func (m *Metrics) Request(s proxy.Summary) {
	m.requests.WithLabelValues(s.Route, strconv.Itoa(s.Status)).Inc()
	if s.Images > 0 {
		m.images.WithLabelValues(s.Route).Add(float64(s.Images))
		m.hits.WithLabelValues(s.Route).Add(float64(s.Hits))
		m.waits.WithLabelValues(s.Route).Observe(s.Waited.Seconds())
	}
}

// Call implements app.Observer.
func (m *Metrics) Call(call chain.Call) {
	m.calls.WithLabelValues(call.Describer).Observe(call.Took.Seconds())
	m.tokens.WithLabelValues(call.Describer, "input").Add(float64(max(0, call.Reply.InputTokens)))
	m.tokens.WithLabelValues(call.Describer, "output").Add(float64(max(0, call.Reply.OutputTokens)))
	if call.Failure != nil {
		m.failures.WithLabelValues(call.Describer, call.Failure.Kind.String()).Inc()
	}
}

func (m *Metrics) handler() http.Handler {
	m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{})
}
