package chain

import (
	"context"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// A model that thinks before it answers needs room, even for one word.
const testTokens = 1024

// ShowsSample reports whether a reading of the test image has all of its text.
func ShowsSample(reading string) bool {
	return strings.Contains(strings.ToUpper(strings.Join(strings.Fields(reading), "")), strings.ReplaceAll(SampleText, " ", ""))
}

// TestConnection sends a describer one short text, whatever the mode and its
// breaker say. It shows nothing about images, so the describer's Health stays.
func (c *Chain) TestConnection(ctx context.Context, d Describer) Result {
	call := c.forTest(d).sendTest(ctx, backend.Request{Prompt: "Reply with the word OK.", MaxTokens: testTokens})
	return Result{Took: call.Took, Test: true, Failure: call.Failure}
}

// TestVision has a describer read the test image. A success closes its breaker.
// A failure is shown in its Health, but leaves it its place.
func (c *Chain) TestVision(ctx context.Context, d Describer) Result {
	model := c.forTest(d)
	call := model.sendTest(ctx, SampleRequest("", testTokens))
	result := Result{Took: call.Took, Test: true, Failure: call.Failure}
	switch {
	case result.Failure != nil:
	case ShowsSample(call.Reply.Text):
		model.breaker.succeeded()
	default: // some gateways drop an image without a word, and let the model guess
		result.Failure = Misconfigured(d.Name,
			message.New("test_image_missed", "it answered, but did not read the test image"), message.New("choose_seeing_model", "Choose a model that takes images"))
	}
	if !call.started.IsZero() {
		model.breaker.results.add(result)
	}
	return result
}

func (c *Chain) forTest(d Describer) *Model {
	return Plan{chain: c, Specified: true}.model(d, &Attempt{})
}

func (m *Model) sendTest(ctx context.Context, request backend.Request) Call {
	call, slot := m.send(ctx, request)
	slot.release()
	m.report(call)
	return call
}
