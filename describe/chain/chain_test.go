package chain

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/settings"
)

// service is a describer's back end, which takes its time on synctest's clock.
type service struct {
	calls atomic.Int32
	takes time.Duration
	err   func(call int32) *backend.Error
}

func (s *service) Ask(context.Context, backend.Request) (backend.Reply, error) {
	call := s.calls.Add(1)
	time.Sleep(s.takes)
	if s.err != nil && s.err(call) != nil {
		return backend.Reply{}, s.err(call)
	}
	return backend.Reply{Text: "Summary: a\nText: b"}, nil
}

func (s *service) fails(kind backend.Kind, retryAfter time.Duration) {
	s.err = func(int32) *backend.Error { return &backend.Error{Kind: kind, RetryAfter: retryAfter} }
}

// bench is one describer in auto mode.
type bench struct {
	*testing.T
	service
	plan Plan
}

func onBench(t *testing.T, d Describer, test func(*bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{T: t}
		d.Name, d.Backend = "eyes", &b.service
		b.plan = New(Options{Listed: []Describer{d}}).Plan(Caller{})
		test(b)
	})
}

func newImage() *Attempt { return &Attempt{Failures: Failures{}} }

func (b *bench) try(image *Attempt) error {
	return b.plan.Try(b.Context(), image, func(m *Model) error {
		_, err := m.Ask(b.Context(), backend.Request{}, "")
		return err
	})
}

// want tries an image, and checks its result and how many calls it made.
func (b *bench) want(image *Attempt, succeeds bool, calls int32) {
	b.Helper()
	before := b.calls.Load()
	if err := b.try(image); (err == nil) != succeeds || b.calls.Load()-before != calls {
		b.Errorf("%d calls and the error %v; want %d calls, success %t", b.calls.Load()-before, err, calls, succeeds)
	}
}

func TestADeadDescriberCostsOneWait(t *testing.T) {
	onBench(t, Describer{Concurrency: 2}, func(b *bench) {
		b.takes = 10 * time.Second
		b.fails(backend.Denied, 0)
		var images sync.WaitGroup
		for range 20 {
			images.Go(func() { _ = b.try(newImage()) })
		}
		images.Wait()
		if b.calls.Load() > 2 || b.plan.Health(context.Background())[0].Skipped == nil {
			b.Fatalf("%d calls", b.calls.Load())
		}

		// After a slow failure, only work that nobody waits for finds out whether it is over.
		b.err = nil
		time.Sleep(30 * time.Second)
		b.want(newImage(), false, 0)
		b.want(&Attempt{Background: true}, true, 1)
		b.want(newImage(), true, 1)
	})
}

func TestTheCooldownDoublesWhileADescriberStaysDead(t *testing.T) {
	onBench(t, Describer{}, func(b *bench) {
		b.fails(backend.Denied, 0)
		for _, seconds := range []time.Duration{10, 20, 40, 80, 160, 300, 300} {
			b.want(newImage(), false, 1)
			time.Sleep((seconds - 1) * time.Second)
			b.want(newImage(), false, 0)
			time.Sleep(time.Second)
		}
	})
}

func TestOneRetryWhereItHelpsAndFits(t *testing.T) {
	for name, test := range map[string]struct {
		first *backend.Error
		calls int32
	}{
		"a server error":             {&backend.Error{Kind: backend.Busy}, 2},
		"a short Retry-After":        {&backend.Error{Kind: backend.Busy, RetryAfter: time.Second}, 2},
		"a Retry-After that is long": {&backend.Error{Kind: backend.Busy, RetryAfter: time.Minute}, 1},
		"a wrong key":                {&backend.Error{Kind: backend.Denied}, 1},
		"an empty reply":             {&backend.Error{Kind: backend.Empty}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, Describer{}, func(b *bench) {
				b.err = func(call int32) *backend.Error { return map[int32]*backend.Error{1: test.first}[call] }
				b.want(newImage(), test.calls == 2, test.calls)
			})
		})
	}
}

// queue answers one call at a time, and refuses none.
type queue struct {
	turn  chan struct{}
	takes time.Duration
}

func (q queue) Ask(ctx context.Context, _ backend.Request) (backend.Reply, error) {
	select {
	case q.turn <- struct{}{}:
		defer func() { <-q.turn }()
	case <-ctx.Done():
	}
	select {
	case <-time.After(q.takes):
		return backend.Reply{Text: "Summary: a\nText: b"}, nil
	case <-ctx.Done():
		return backend.Reply{}, ctx.Err()
	}
}

func TestCallsThatTimeOutInAServersQueueAreSentInTurn(t *testing.T) {
	for takes, answers := range map[time.Duration]bool{25 * time.Second: true, 80 * time.Second: true, time.Hour: false} {
		onBench(t, Describer{}, func(b *bench) {
			b.plan = New(Options{Listed: []Describer{{Name: "eyes", Backend: queue{make(chan struct{}, 1), takes}}}}).Plan(Caller{})
			var images sync.WaitGroup
			began := time.Now()
			for range 8 {
				images.Go(func() {
					if err := b.try(newImage()); (err == nil) != answers {
						b.Errorf("at %s a call, the error is %v", takes, err)
					}
				})
			}
			images.Wait()
			if !answers && time.Since(began) != defaultTimeout {
				b.Errorf("a server that hangs cost %s", time.Since(began))
			}
		})
	}
}

func TestALongRetryAfterIsHonoured(t *testing.T) {
	onBench(t, Describer{}, func(b *bench) {
		b.fails(backend.Busy, 2*time.Minute)
		b.want(newImage(), false, 1)
		b.err = nil
		time.Sleep(119 * time.Second)
		b.want(newImage(), false, 0)
		time.Sleep(time.Second)
		b.want(newImage(), true, 1)
	})
}

func TestARejectedImageIsNotSentAgainAndOpensNoBreaker(t *testing.T) {
	onBench(t, Describer{}, func(b *bench) {
		b.fails(backend.Rejected, 0)
		rejected := newImage()
		for _, image := range []*Attempt{rejected, newImage(), newImage()} {
			b.want(image, false, 1)
		}
		b.err = nil
		b.want(newImage(), true, 1)
		time.Sleep(24 * time.Hour)
		b.want(rejected, false, 0)
		if b.plan.Available(rejected.Failures) {
			b.Error("it is thought worth trying")
		}
		b.plan.Forced = true
		b.want(rejected, true, 1)
	})
}

func TestOnlyASecondImageShowsThatTheDescriberIsTheCause(t *testing.T) {
	onBench(t, Describer{}, func(b *bench) {
		b.fails(backend.Empty, 0)
		first := newImage()
		for range 3 {
			b.want(first, false, 1)
		}
		b.want(newImage(), false, 1)
		b.want(newImage(), false, 0)
	})
}

func TestAnErrorThatIsNotADescribersEndsTheTry(t *testing.T) {
	plan := New(Options{Listed: []Describer{{Name: "a"}, {Name: "b"}}}).Plan(Caller{})
	corrupt, turns := errors.New("corrupt"), 0
	if err := plan.Try(t.Context(), newImage(), func(*Model) error { turns++; return corrupt }); !errors.Is(err, corrupt) || turns != 1 {
		t.Errorf("%d turns, %v", turns, err)
	}
}

func TestPlans(t *testing.T) {
	named := func(origin Origin, names ...string) (describers []Describer) {
		for _, name := range names {
			describers = append(describers, Describer{Name: name, Origin: origin, Config: backend.Config{BaseURL: "https://a.test", Model: name}})
		}
		return describers
	}
	discovery := Options{OfDSH: named(FromDSH, "d1", "d2", "d3", "d4"), DSHRoutes: []string{"default"}, OfDefaultRoute: named(FromRoute, "outside")}
	route := settings.Route{Upstream: "https://a.test", Sees: []string{"d1", "own", "wild*"}}
	discovery.Routes = map[string]settings.Route{"default": route, "other": route, "moved": {Upstream: "https://b.test", Sees: route.Sees}}
	listed, empty, specified := discovery, discovery, discovery
	listed.Listed, empty.Listed, specified.Specified = named(FromSettings, "l1", "l2"), []Describer{}, "d4"
	on := func(name string) Caller {
		return Caller{Route: name, Upstream: route.Upstream, Provider: backend.Config{BaseURL: route.Upstream}}
	}

	for name, test := range map[string]struct {
		options Options
		caller  Caller
		only    string
		want    []string
	}{
		"DSH's route":                         {discovery, on("default"), "", []string{"d1", "d2", "d3", "own", "ocr"}},
		"another route":                       {discovery, on("other"), "", []string{"d1", "own", "ocr"}},
		"a route that leads elsewhere by now": {discovery, on("moved"), "", []string{"ocr"}},
		"a command":                           {discovery, Caller{}, "", []string{"d1", "d2", "d3", "outside", "ocr"}},
		"a list":                              {listed, on("default"), "", []string{"l1", "l2", "ocr"}},
		"an empty list":                       {empty, on("default"), "", []string{"ocr"}},
		"one, by name":                        {listed, Caller{}, "l2", []string{"l2"}},
		"specified":                           {specified, on("other"), "", []string{"d4"}},
		"specified forbids":                   {specified, Caller{}, "d1", nil},
	} {
		plan, err := New(test.options).PlanWith(test.caller, test.only)
		var got []string
		for _, d := range plan.Models(t.Context()) {
			got = append(got, d.Name)
		}
		if plan.OCR {
			got = append(got, "ocr")
		}
		if !slices.Equal(got, test.want) || (err != nil) != (test.want == nil) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWithOCRAloneNoModelCanBeNamed(t *testing.T) {
	c := New(Options{Listed: []Describer{}, OfDSH: []Describer{{Name: "cloud/model"}}})
	plan, _ := c.PlanWith(Caller{}, "cloud/model")
	if plan.models[0].Unusable == nil || len(c.Choices()) > 0 {
		t.Errorf("got %+v", plan.models)
	}
}
