package chain

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/fake"
	"github.com/dsh-vision/dsh-vision/internal/testenv"
)

// bench is one describer in auto mode, under a clock that moves only when told.
type bench struct {
	*testing.T
	vision  *fake.Vision
	plan    Plan
	elapsed atomic.Int64
}

func newBench(t *testing.T, d Describer) *bench {
	t.Parallel()
	b := &bench{T: t, vision: fake.NewVision(t, "openai")}
	d.Name, d.Config = "eyes", backend.Config{API: "openai", BaseURL: b.vision.URL, Model: b.vision.Model, Key: b.vision.Key}
	start := time.Now()
	b.plan, _ = New(Options{Listed: []Describer{d}, Now: func() time.Time { return start.Add(time.Duration(b.elapsed.Load())) }}).Plan(Caller{}, "")
	return b
}

func (b *bench) pass(d time.Duration) { b.elapsed.Add(int64(d)) }

func (b *bench) try(job Job) error {
	return b.plan.Try(b.Context(), job, func(m *Model) error {
		_, err := m.Ask(b.Context(), backend.Request{Prompt: "?", Images: []backend.Image{{MIME: "image/png", Data: testenv.PNG(1, 40)}}})
		return err
	})
}

// want tries a job, and checks its result and how many calls it made.
func (b *bench) want(job Job, succeeds bool, calls int) {
	b.Helper()
	before := b.vision.Calls()
	if err := b.try(job); (err == nil) != succeeds || b.vision.Calls()-before != calls {
		b.Errorf("%+v: %d calls and the error %v; want %d calls, success %t", job, b.vision.Calls()-before, err, calls, succeeds)
	}
}

func image(n int) Job { return Job{Subject: fmt.Sprint(n)} }

func TestADeadDescriberCostsOneWait(t *testing.T) {
	b := newBench(t, Describer{Concurrency: 2})
	b.vision.Respond(func(fake.Call) fake.Answer {
		b.pass(10 * time.Second)
		return fake.Answer{Status: 401}
	})
	var jobs sync.WaitGroup
	for n := range 20 {
		jobs.Go(func() { _ = b.try(image(n)) })
	}
	if jobs.Wait(); b.vision.Calls() > 2 || !b.plan.Health(b.plan.models[0]).Resting {
		t.Fatalf("%d calls", b.vision.Calls())
	}

	// After a slow failure, only work that nobody waits for finds out whether it is over.
	b.vision.Always(fake.Answer{})
	b.pass(30 * time.Second)
	b.want(image(20), false, 0)
	b.want(Job{Subject: "21", Background: true}, true, 1)
	b.want(image(22), true, 1)
}

func TestTheRestDoublesWhileADescriberStaysDead(t *testing.T) {
	b := newBench(t, Describer{})
	b.vision.Always(fake.Answer{Status: 401})
	for n, rest := range []time.Duration{10, 20, 40, 80, 160, 300, 300} {
		b.want(image(n), false, 1)
		b.pass((rest - 1) * time.Second)
		b.want(image(100), false, 0)
		b.pass(time.Second)
	}
}

func TestOneRetryWhereItHelpsAndFits(t *testing.T) {
	for name, test := range map[string]struct {
		first    fake.Answer
		succeeds bool
	}{
		"a server error":             {fake.Answer{Status: 503}, true},
		"a short Retry-After":        {fake.Answer{Status: 429, RetryAfter: time.Second}, true},
		"a Retry-After that is long": {fake.Answer{Status: 429, RetryAfter: time.Minute}, false},
		"a wrong key":                {fake.Answer{Status: 401}, false},
		"an empty reply":             {fake.Answer{Empty: true}, false},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, Describer{})
			b.vision.Respond(func(call fake.Call) fake.Answer { return map[int]fake.Answer{1: test.first}[call.N] })
			b.want(image(1), test.succeeds, map[bool]int{true: 2, false: 1}[test.succeeds])
		})
	}
}

func TestALongRetryAfterIsHonoured(t *testing.T) {
	b := newBench(t, Describer{})
	b.vision.Always(fake.Answer{Status: 429, RetryAfter: 2 * time.Minute})
	b.want(image(1), false, 1)
	b.vision.Always(fake.Answer{})
	b.pass(119 * time.Second)
	b.want(image(2), false, 0)
	b.pass(time.Second)
	b.want(image(2), true, 1)
}

func TestARejectedImageIsNotSentAgainAndOpensNoBreaker(t *testing.T) {
	b := newBench(t, Describer{})
	b.vision.Always(fake.Answer{Refusal: true})
	for n := range 5 {
		b.want(image(n), false, 1)
	}
	b.vision.Always(fake.Answer{})
	b.want(image(5), true, 1)
	b.pass(24 * time.Hour)
	if b.want(image(1), false, 0); b.plan.WorthTrying(image(1)) {
		t.Error("it is thought worth trying")
	}
	b.plan = b.plan.Insistent()
	b.want(image(1), true, 1)
}

func TestAnImageThatKeepsFailingRestsAlone(t *testing.T) {
	b := newBench(t, Describer{})
	b.vision.Always(fake.Answer{Empty: true})
	for _, calls := range []int{1, 1, 0, 0} {
		b.want(image(1), false, calls)
		b.pass(time.Second)
	}
	// A second image with the same failure shows that the describer is the cause.
	b.want(image(2), false, 1)
	b.want(image(3), false, 0)
}

func TestAnErrorThatIsNotADescribersEndsTheTry(t *testing.T) {
	plan, _ := New(Options{Listed: []Describer{{Name: "a"}, {Name: "b"}}}).Plan(Caller{}, "")
	corrupt, turns := errors.New("corrupt"), 0
	if err := plan.Try(t.Context(), Job{}, func(*Model) error { turns++; return corrupt }); !errors.Is(err, corrupt) || turns != 1 {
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
	listed, empty, specified := discovery, discovery, discovery
	listed.Listed, empty.Listed, specified.Specified = named(FromSettings, "l1", "l2"), []Describer{}, "d4"
	own := named(FromRoute, "d1", "own")

	for name, test := range map[string]struct {
		options Options
		caller  Caller
		only    string
		want    []string
	}{
		"DSH's route":       {discovery, Caller{Route: "default", Own: own}, "", []string{"d1", "d2", "d3", "own", OCRName}},
		"another route":     {discovery, Caller{Route: "other", Own: own}, "", []string{"d1", "own", OCRName}},
		"a command":         {discovery, Caller{}, "", []string{"d1", "d2", "d3", "outside", OCRName}},
		"a list":            {listed, Caller{Route: "default", Own: own}, "", []string{"l1", "l2", OCRName}},
		"an empty list":     {empty, Caller{Route: "default", Own: own}, "", []string{OCRName}},
		"one, by name":      {listed, Caller{}, "l2", []string{"l2"}},
		"specified":         {specified, Caller{Route: "other", Own: own}, "", []string{"d4"}},
		"specified forbids": {specified, Caller{}, "d1", nil},
	} {
		plan, err := New(test.options).Plan(test.caller, test.only)
		var got []string
		for _, d := range plan.Models(t.Context()) {
			got = append(got, d.Name)
		}
		if plan.OCR {
			got = append(got, OCRName)
		}
		if !slices.Equal(got, test.want) || (err != nil) != (test.want == nil) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
