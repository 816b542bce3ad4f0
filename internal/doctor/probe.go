package doctor

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/app"
)

// A model that thinks before it answers needs room, even for one word.
const testTokens = 1024

func showsSample(reading string) bool {
	return strings.Contains(strings.ToUpper(strings.Join(strings.Fields(reading), "")), strings.ReplaceAll(chain.SampleText, " ", ""))
}

// TestConnection sends a describer one short text, and no image.
func TestConnection(ctx context.Context, snapshot *app.Snapshot, model chain.Describer) Check {
	started := time.Now()
	if _, err := snapshot.Chain.Test(ctx, model, backend.Request{Prompt: "Reply with the word OK.", MaxTokens: testTokens}); err != nil {
		return failed(err).of(model)
	}
	return Describers.found(OK, "Answered a text in %s", since(started)).of(model)
}

// TestVision has a describer read a small generated image.
func TestVision(ctx context.Context, snapshot *app.Snapshot, model chain.Describer) Check {
	started := time.Now()
	reply, err := snapshot.Chain.Test(ctx, model, chain.SampleRequest("", testTokens))
	switch {
	case err != nil:
		return failed(err).of(model)
	case !showsSample(reply.Text):
		// Some gateways drop an image without a word, and let the model guess.
		return Describers.found(Fault, "Answered, but did not read the test image").remedy("Choose a model that takes images").of(model)
	}
	return Describers.found(OK, "Read the test image in %s", since(started)).of(model)
}

// TestVision tests one of a snapshot's own describers, and keeps the result for Look.
func (d *Doctor) TestVision(ctx context.Context, snapshot *app.Snapshot, model chain.Describer) Check {
	check := TestVision(ctx, snapshot, model)
	if plan := snapshot.Chain.Plan(chain.Caller{}); ctx.Err() == nil {
		d.trials.put(snapshot.Chain, model, trial{check, plan.Health(model)})
	}
	return check
}

func failed(err error) Check {
	if failure, ok := errors.AsType[*chain.Failure](err); ok {
		return Describers.found(Fault, "Failed: %s", failure.Cause).remedy("%s", failure.Remedy)
	}
	return Describers.found(Fault, "Failed: %s", err)
}

func since(started time.Time) time.Duration {
	return time.Since(started).Round(time.Millisecond)
}

// trial is a test's result, and the describer's health just after it. The chain
// does not count a failed test, and cannot tell a wrong reading from a right one.
type trial struct {
	check  Check
	health chain.Health
}

// trials holds the latest test of each describer of the present settings.
type trials struct {
	mu     sync.Mutex
	of     *chain.Chain
	byName map[string]trial
}

func (t *trials) put(of *chain.Chain, model chain.Describer, result trial) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.of != of {
		t.of, t.byName = of, map[string]trial{}
	}
	t.byName[model.Name] = result
}

func (t *trials) get(of *chain.Chain, model chain.Describer) (trial, bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	result, ok := t.byName[model.Name]
	return result, ok && t.of == of
}
