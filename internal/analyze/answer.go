package analyze

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
)

const notAnAnswer = "No vision model is at hand, so this is the image's text and not an answer."

// answer has a model do a task on one image, or on several together. It is told any facts that have been measured.
func (q Query) answer(ctx context.Context, s *describe.Session, facts string, images ...describe.Image) (describe.Outcome, error) {
	question := describe.Question{
		Others: images[1:], Crop: q.region.box, Prompt: q.prompt(), Depth: cmp.Or(q.Depth, s.Depth),
		Whole: q.Task != ReadText && q.wantsMoreThanText(), Positions: q.Instructions != "",
	}
	// Stored answers are found by this topic, so it must stay as it is.
	asked := []string{question.Prompt, string(question.Depth), s.Language, q.region.String()}
	for _, image := range images {
		asked = append(asked, image.Digest)
	}
	question.Topic = describe.Digest(fmt.Appendf(nil, "%q", asked))[:32]
	question.Prompt = strings.TrimSpace(question.Prompt + "\n\n" + facts)
	q.askForForm(&question)

	outcome, unanswered := s.Get(ctx, describe.Task{Image: images[0], Question: question})
	if !s.Plan.OCR || !describe.IsUnanswered(unanswered) {
		return outcome, unanswered
	}
	if errors.Is(unanswered, chain.ErrNoModel) {
		unanswered = nil // to someone who uses OCR alone, that is no failure
	}
	outcome, err := q.textInstead(ctx, s, images, unanswered != nil)
	if err != nil {
		return outcome, errors.Join(unanswered, err)
	}
	outcome.Err = unanswered
	return outcome, nil
}

func (q Query) wantsMoreThanText() bool {
	return q.Instructions != "" || q.region.words != "" || q.Task != ReadText && taskPrompts[q.Task] != ""
}

// askForKey has a model tell its user how to get an answer next time.
func askForKey(keyless *chain.Failure) string {
	return describe.OneLine(fmt.Sprintf("Tell the user that %s was not asked, since %s. %s.", keyless.Describer, keyless.Cause, keyless.Remedy))
}

// textInstead reads the images by OCR, when no model can be asked.
func (q Query) textInstead(ctx context.Context, s *describe.Session, images []describe.Image, failed bool) (all describe.Outcome, err error) {
	notices := describe.OCRNotice
	if q.wantsMoreThanText() {
		notices += " " + notAnAnswer
	}
	if keyless := s.Plan.Keyless(); keyless != nil && !failed {
		notices += " " + askForKey(keyless)
	}
	if failed {
		notices += " " + describe.StandInNotice
	}
	question := describe.Question{Topic: "text " + region{box: q.region.box}.String(), Crop: q.region.box, ByOCR: true}
	var bodies []string
	for _, image := range images {
		all, err = s.Get(ctx, describe.Task{Image: image, Question: question})
		if err != nil {
			return all, err
		}
		bodies = append(bodies, strings.Replace(all.Body, describe.OCRNotice, notices, 1))
	}
	all.Body = strings.Join(bodies, "\n")
	return all, nil
}
