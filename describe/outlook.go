package describe

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/dsh-vision/dsh-vision/describe/backend"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/internal/message"
	"github.com/dsh-vision/dsh-vision/settings"
)

// RouteState sums up an Outlook.
type RouteState string

// The states of a route.
const (
	Ready RouteState = "ready"
	// Degraded means that images are read, but not as well as they could be.
	Degraded RouteState = "degraded"
	// Failing means that a new image can be expected to fail its request, or to become a note.
	Failing RouteState = "failing"
	// Closed means that the proxy refuses the route's requests.
	Closed RouteState = "closed"
)

// Outlook is what will become of the next new image on a route. The console, status
// and doctor show it, and work nothing out for themselves.
type Outlook struct {
	// Route is empty for the commands, the tool and the console.
	Route string     `json:"route"`
	State RouteState `json:"state"`
	// Next is the describer that gets the image first, "ocr", or empty if there is none.
	Next    string `json:"next"`
	Address string `json:"address,omitempty"`
	// Summary says that in a sentence, and Reason says why.
	Summary message.Message `json:"summary"`
	Reason  message.Message `json:"reason"`
	// Faults has what last went wrong with each describer, and with OCR, though it may be over.
	Faults []Fault `json:"faults,omitempty"`

	// Models has all that the mode allows on the route, in order.
	Models []chain.Health `json:"-"`
}

// Fault is a failure of a describer's or of OCR's. Its JSON form is stored in the history.
type Fault struct {
	Describer string `json:"describer,omitempty"`
	// At is zero in the history, and for a describer that cannot even be asked.
	At     time.Time       `json:"at,omitzero"`
	Cause  message.Message `json:"cause"`
	Remedy message.Message `json:"remedy,omitzero"`
}

// Outlook reports on a route. It calls no model.
func (e *Engine) Outlook(ctx context.Context, route string) Outlook {
	config := e.jobs.config.Load()
	plan := config.Chain.RoutePlan(route)
	o := Outlook{Route: route, Models: plan.Health(ctx)}
	var ofOCR chain.Results
	if plan.OCR {
		ofOCR = config.Chain.OCRResults()
	}
	o.Faults = lastFaults(o.Models, ofOCR)

	next := slices.IndexFunc(o.Models, func(model chain.Health) bool { return model.Skipped == nil })
	switch {
	case next >= 0:
		o.toModel(plan, next)
	case plan.OCR:
		o.toOCR(plan)
		if err := config.OCR.Check(ctx); err != nil {
			o.toNobody(message.New("reason_no_ocr", "No vision model can be asked, and OCR does not work: %s", err))
		} else if ofOCR.Last.Failure != nil {
			o.State, o.Reason = Failing, message.New("reason_ocr_failed", "No vision model can be asked, and OCR failed on the last image")
		}
	default:
		o.toNobody(message.New("reason_specified_unusable", "Specified mode allows only %s, which cannot be asked, so each request with a new image fails", o.Models[0].Name))
	}
	// Without this, the summary would seem to keep from the provider images that it gets.
	if sees := plan.Sees(); len(sees) > 0 && (next < 0 || !o.Models[next].AgentsKey) {
		o.Summary = message.New("unless_seen", "%s, but those for a model that sees (%s) go to the provider", o.Summary, strings.Join(sees, ", "))
	}
	return o
}

func (o *Outlook) toModel(plan chain.Plan, next int) {
	model := o.Models[next]
	o.Next, o.Address = model.Name, model.Place()
	o.Summary = message.New("next_is_model", "New images go to %s at %s", o.Next, o.Address)
	switch failing := IsFailing(model); {
	case failing && plan.Specified:
		o.State, o.Reason = Failing, message.New("reason_specified_failing", "Its last call failed, and specified mode has no fallback, so a request fails when it does")
	case next > 0:
		o.State, o.Reason = Degraded, passedOver(o.Models[:next])
	case failing:
		o.State, o.Reason = Degraded, message.New("reason_still_first", "Its last call failed, but it is still asked first; if it fails again, the next describer or OCR reads the image")
	case plan.Specified:
		o.State, o.Reason = Ready, specifiedReason
	case model.AgentsKey:
		o.State, o.Reason = Ready, message.New("reason_providers_own", "It is the provider's own vision model, and is asked with the agent's key")
	case plan.Discovers:
		o.State, o.Reason = Ready, message.New("reason_first_found", "It is the first vision model that was found")
	default:
		o.State, o.Reason = Ready, message.New("reason_first_listed", "It is the first in your list")
	}
}

var specifiedReason = message.New("reason_specified", "Specified mode allows nothing else")

// IsFailing reports whether a model's last call failed. Refusing one image is no
// failure of a model that has read others.
func IsFailing(model chain.Health) bool {
	failure := model.Last.Failure
	return failure != nil && (failure.Kind != backend.Rejected || !model.Answered)
}

func (o *Outlook) toOCR(plan chain.Plan) {
	o.Next, o.Summary = settings.OCRModel, message.New("next_is_ocr", "New images are read by OCR, on this machine")
	switch {
	case plan.Specified:
		o.State, o.Reason = Ready, specifiedReason
	case len(o.Models) > 0:
		o.State, o.Reason = Degraded, passedOver(o.Models)
	case plan.Keyless() != nil:
		o.State, o.Reason = Degraded, message.Of(plan.NoModel())
	case plan.Discovers:
		o.State, o.Reason = Degraded, message.New("reason_none_found", "No vision model was found that can be asked here")
	default:
		o.State, o.Reason = Ready, message.New("reason_empty_list", "The list of describers is empty")
	}
}

func (o *Outlook) toNobody(reason message.Message) {
	o.State, o.Next, o.Summary, o.Reason = Failing, "", message.New("next_is_nobody", "New images cannot be read"), reason
}

// passedOver names the first model that will be asked again, since images then leave for it.
func passedOver(models []chain.Health) message.Message {
	for _, model := range models {
		if model.Unusable == nil {
			return message.New("reason_passed_over", "%s has failed, and is passed over until %s; an image that only OCR reads meanwhile is sent to it on a later turn",
				model.Name, model.Until.Format(time.TimeOnly))
		}
	}
	return message.New("reason_unusable", "%s cannot be asked", models[0].Name)
}

func lastFaults(models []chain.Health, ofOCR chain.Results) (faults []Fault) {
	add := func(at time.Time, f *chain.Failure) {
		if f != nil {
			faults = append(faults, Fault{f.Describer, at, f.LastingCause(), f.Remedy})
		}
	}
	for _, model := range models {
		add(model.Fault.At, cmp.Or(model.Unusable, model.Fault.Failure))
	}
	add(ofOCR.Fault.At, ofOCR.Fault.Failure)
	return faults
}
