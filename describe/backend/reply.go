package backend

import (
	"regexp"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// usable returns the answer in a reply, or says why it holds none.
func usable(reply Reply, aboutImages bool) (Reply, error) {
	reply.Text = withoutReasoning(reply.Text)
	switch {
	case reply.Text == "" && reply.CutOff:
		return Reply{}, failure(Empty, "the model used up its tokens before it answered: raise maxTokens, or turn its thinking off")
	case reply.Text == "":
		return Reply{}, failure(Empty, "the model answered with no text")
	case aboutImages && saysBlind(reply.Text):
		return Reply{}, &Error{Kind: Misconfigured, Message: "the model saw no image, so it may be text-only: " + reply.Text, Quotes: true}
	case aboutImages && refuses(reply.Text):
		return Reply{}, refusal(reply.Text)
	}
	return reply, nil
}

func refusal(reason string) *Error {
	return &Error{Kind: Rejected, Message: "the model refused the image: " + reason, Quotes: true}
}

func filtered(reason string) *Error {
	return failure(Rejected, "the service's content filter stopped the reply (%s)", reason)
}

func brokenOff(reason string) *Error {
	return failure(Busy, "the service did not finish its reply (%s)", reason)
}

// joined returns the strings of a JSON array as one.
func joined(texts gjson.Result) string {
	var text strings.Builder
	for _, part := range texts.Array() {
		text.WriteString(part.Str)
	}
	return text.String()
}

// Only a block that opens the reply is reasoning: a screenshot may show the
// same tags. One that never closes takes the whole reply with it.
var leadingReasoning = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(\s*(<(think|thinking|thought)>|◁think▷).*?(</(think|thinking|thought)>|◁/think▷|$))+`)
})

func withoutReasoning(text string) string {
	text = strings.TrimSpace(leadingReasoning().ReplaceAllString(text, ""))
	// Qwen's and DeepSeek's chat templates put the opening tag in the prompt.
	if before, after, found := strings.Cut(text+"\n", "\n</think>\n"); found && !quotesText(before) {
		text = strings.TrimSpace(after)
	}
	// GLM wraps its answer in markers of its own.
	for _, marker := range [][2]string{{"<answer>", "</answer>"}, {"<|begin_of_box|>", "<|end_of_box|>"}} {
		if inner, found := strings.CutPrefix(text, marker[0]); found {
			text = strings.TrimSpace(strings.Replace(inner, marker[1], "", 1))
		}
	}
	return text
}

// quotesText reports whether what follows may be a transcription.
func quotesText(before string) bool {
	return summaryLabel().MatchString(before) || strings.Contains(before, "<think>") || strings.Count(before, "```")%2 == 1
}
