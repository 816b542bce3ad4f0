package analyze

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/cache"
	"github.com/dsh-vision/dsh-vision/describe"
)

const maxListed = 8

// Evidence is an answer in a fixed form. No list is nil, or longer than 8.
type Evidence struct {
	Summary     string   `json:"summary"`
	Text        string   `json:"text"`
	Layout      []string `json:"layout"`
	Entities    []string `json:"entities"`
	Relations   []string `json:"relations"`
	Uncertainty []string `json:"uncertainty"`
	Answer      string   `json:"answer"`
}

func evidenceOf(outcome describe.Outcome) Evidence {
	if outcome.Kind != cache.ByOCR {
		return evidenceIn(cache.Unframed(outcome.Body))
	}
	var texts []string
	for body := range strings.SplitAfterSeq(outcome.Body, cache.FrameEnd) {
		texts = append(texts, cache.Unframed(strings.TrimLeft(body, "\n")))
	}
	text := strings.TrimRight(strings.Join(texts, "\n\n"), "\n")
	return Evidence{Summary: outcome.Summary, Text: text, Uncertainty: []string{describe.OCRNotice}, Answer: notAnAnswer}.capped()
}

// evidenceIn reads a model's reply however loosely it kept to the form: in a
// fence, cut off, with objects for strings. Prose becomes the answer.
func evidenceIn(reply string) Evidence {
	reply = strings.TrimSuffix(reply, "\n"+describe.CutOffNotice)
	object := reply[max(0, strings.Index(reply, "{")):]
	if !gjson.Get(object, "summary").Exists() && !gjson.Get(object, "answer").Exists() {
		return Evidence{Summary: describe.SummaryOf(reply), Answer: reply}.capped()
	}
	// gjson skips a string that never ends; closing it keeps a reply that was cut off.
	members := gjson.Parse(object + `"`)
	list := func(key string) (entries []string) {
		for _, entry := range members.Get(key).Array() {
			if text := flat(entry); text != "" {
				entries = append(entries, text)
			}
		}
		return entries
	}
	text := func(key string) string { return strings.Join(list(key), "\n") }
	return Evidence{
		Summary: cmp.Or(describe.OneLine(text("summary")), describe.SummaryOf(text("answer"))), Text: text("text"), Answer: text("answer"),
		Layout: list("layout"), Entities: list("entities"), Relations: list("relations"), Uncertainty: list("uncertainty"),
	}.capped()
}

func flat(value gjson.Result) string {
	if value.Type == gjson.JSON {
		return describe.OneLine(value.Raw)
	}
	return value.String()
}

func (e Evidence) capped() Evidence {
	for _, list := range []*[]string{&e.Layout, &e.Entities, &e.Relations, &e.Uncertainty} {
		*list = append([]string{}, (*list)[:min(len(*list), maxListed)]...)
	}
	return e
}

// joinEvidence merges the evidence from the tiles of a long image.
func joinEvidence(replies []string) string {
	var all Evidence
	for _, reply := range replies {
		next := evidenceIn(reply)
		all = Evidence{
			Summary:     cmp.Or(all.Summary, next.Summary),
			Text:        strings.Trim(all.Text+"\n"+next.Text, "\n"),
			Answer:      strings.Trim(all.Answer+"\n\n"+next.Answer, "\n"),
			Layout:      append(all.Layout, next.Layout...),
			Entities:    append(all.Entities, next.Entities...),
			Relations:   append(all.Relations, next.Relations...),
			Uncertainty: append(all.Uncertainty, next.Uncertainty...),
		}
	}
	encoded, _ := json.Marshal(all) // strings cannot fail
	return string(encoded)
}
