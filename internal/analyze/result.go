package analyze

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/internal/message"
)

// Result is the reply to a Query for one image, one page, or one comparison.
type Result struct {
	Images    []string `json:"images"`
	Page      int      `json:"page,omitempty"`
	Describer string   `json:"describer"`
	// Method is "model" or "ocr"; for a page that needed neither, "text-layer"; and "pixels" for what was measured.
	Method string `json:"method"`
	CutOff bool   `json:"cutOff"`
	Cached bool   `json:"cached"`
	// Warning says why OCR stood in for the models.
	Warning        string          `json:"warning,omitempty"`
	WarningMessage message.Message `json:"warningMessage,omitzero"`
	// Content is the text in its frame, unless Evidence was asked for.
	Content string `json:"content,omitempty"`
	*Evidence
	Measures
}

// Contents returns the framed texts of results, each page of a document under its number.
func Contents(results []Result) string {
	contents := make([]string, len(results))
	for i, result := range results {
		contents[i] = result.Content
		if result.Page > 0 {
			contents[i] = fmt.Sprintf("Page %d:\n%s", result.Page, result.Content)
		}
	}
	return strings.Join(contents, "\n\n")
}

func (r *Result) warn(err error) {
	if err != nil {
		r.Warning, r.WarningMessage = describe.OneLine(err.Error()), message.Of(err)
	}
}

func (q Query) result(outcome describe.Outcome, images ...describe.Image) Result {
	result := Result{
		Describer: cmp.Or(outcome.Describer, describe.TextLayer), Method: cmp.Or(string(outcome.Kind), "text-layer"),
		CutOff: outcome.CutOff, Cached: outcome.Cached, Content: outcome.Body,
	}
	if outcome.Kind == cache.Refusal {
		result.Method = string(cache.ByModel)
	}
	result.warn(outcome.Err)
	if outcome.Difference.Base != "" {
		var boxes []Box
		boxes, result.Size = ChangedBoxes(outcome.Text)
		for _, box := range boxes {
			result.Boxes = append(result.Boxes, Item{Box: box})
		}
	}
	for _, image := range images {
		result.Images = append(result.Images, image.ID())
	}
	if q.JSON {
		result.Content, result.Evidence = "", new(evidenceOf(outcome))
	}
	return result
}

// ChangedBoxes is describe.ChangedAreas in the form that the API gives. The list is never nil.
func ChangedBoxes(difference cache.Text) (boxes []Box, size [2]int) {
	areas, whole := describe.ChangedAreas(difference)
	boxes = make([]Box, len(areas))
	for i, area := range areas {
		boxes[i] = boxOf(area)
	}
	return boxes, [2]int{whole.X, whole.Y}
}

func (q Query) pageResult(of describe.Image, page describe.Page) Result {
	const textOnly = "This is the page's own text and not an answer. To have the page looked at, ask again with its number and the region 0,0,1,1."
	result := q.result(page.Seen, of)
	frame := describe.Frame{ID: of.ID(), Size: page.Size(), Describer: result.Describer, Notice: page.Notice()}
	if q.Instructions != "" {
		frame.Notice = textOnly
	}
	if q.JSON {
		result.Evidence = new(Evidence{Summary: describe.SummaryOf(page.Text), Text: page.Text, Answer: frame.Notice}.capped())
	} else {
		result.Content = frame.Around(page.Content())
	}
	return result
}
