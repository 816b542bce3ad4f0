package backend

import (
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// usable returns the answer in a reply, or says why it holds none.
func usable(reply Reply, figures bool) (Reply, error) {
	reply.Text = withoutMarkers(withoutReasoning(reply.Text))
	if reply.Text == "" && reply.CutOff {
		return Reply{}, &Error{Kind: Empty, Limit: Thinking, Message: message.New("tokens_used_up", "the model used up its tokens before it answered")}
	}
	// mlx-vlm can leave a tokenizer's byte alphabet undecoded, in which this letter is the space.
	if strings.Count(reply.Text, "Ġ") > 2 && !strings.Contains(reply.Text, " ") {
		return Reply{}, failure(Empty, "tokens_undecoded", "the server returned the model's tokens without decoding them")
	}
	reply = withoutLoop(reply)
	words := placeholders().ReplaceAllString(reply.Text, "")
	hasWords := strings.ContainsFunc(words, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
	if reply.Text == "" || !hasWords && !figures {
		return Reply{}, failure(Empty, "reply_empty", "the model answered with no text")
	}
	return reply, nil
}

// placeholders matches the likes of <None> and [illegible], which alone say nothing.
var placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<[^<>\n]{0,30}>|\[[^\[\]\n]{0,30}\]`) })

func refusal(reason string) *Error {
	return &Error{Kind: Rejected, Message: message.New("image_refused", "the model refused the image: %s", reason), Quotes: true}
}

func filtered(reason string) *Error {
	return failure(Rejected, "reply_filtered", "the service's content filter stopped the reply (%s)", reason)
}

func brokenOff(reason string) *Error {
	return failure(Busy, "reply_unfinished", "the service did not finish its reply (%s)", reason)
}

// joined returns the strings of a JSON array as one.
func joined(texts gjson.Result) string {
	var text strings.Builder
	for _, part := range texts.Array() {
		text.WriteString(part.Str)
	}
	return text.String()
}

const (
	// token is a tokenizer's special token: anything with a bar inside its angle
	// brackets, or a tag that begins or ends a turn.
	token = `(?:<[|｜][^<>\s]{1,40}>|<[^<>\s]{1,40}[|｜]>|</?s>|<[be]os>|<(?:start|end)_of_\w+>|\[/?INST\])`
	// A role or a channel is named straight after its token.
	leadingTokens = `(?:\s*` + token + `(?:(?:assistant|model|final)\b)?)*\s*`
	// thought is a block of reasoning, in tags or in a channel as Gemma and gpt-oss write it.
	thought = `(?:<(?:\w+:)?(?:think|thinking|thought|reasoning)>|◁think▷|\[THINK\]|<\|begin_of_thought\|>|<\|channel\|?>(?:thought|analysis))` +
		`.*?(?:</(?:\w+:)?(?:think|thinking|thought|reasoning)>|◁/think▷|\[/THINK\]|<\|end_of_thought\|>|<channel\|>|<\|end\|>|$)`
)

// Only a block that opens the reply is reasoning: a screenshot may show the
// same tags. One that never closes takes the whole reply with it.
var leadingReasoning = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^(?:` + leadingTokens + thought + `)+`)
})

// Whatever a model or its server makes of the tags, some mark parts the reasoning from the first heading.
var markBeforeTheForm = sync.OnceValue(func() *regexp.Regexp {
	const mark = `[^\pL\s\w*#][/\w: ]{0,12}(?:think|thought|reason|final)[\w ]{0,12}[^\pL\s\w*#.,:]`
	return regexp.MustCompile(`(?i)(?:` + token + `|` + mark + `)\s*([#* ]*summary[* ]*[:：\n])`)
})

func withoutReasoning(text string) string {
	text = strings.TrimSpace(leadingReasoning().ReplaceAllString(text, ""))
	if at := markBeforeTheForm().FindStringSubmatchIndex(text); at != nil && !quotesText(text[:at[0]]) {
		text = text[at[2]:]
	}
	// Qwen's and DeepSeek's chat templates put the opening tag in the prompt.
	before, after, found := strings.Cut(text+"\n", "\n</think>\n")
	if found && !quotesText(before) {
		text = strings.TrimSpace(after)
	}
	if inner, found := strings.CutPrefix(text, "<answer>"); found { // GLM's
		text = strings.TrimSpace(strings.Replace(inner, "</answer>", "", 1))
	}
	return text
}

// quotesText reports whether what follows may be a transcription.
func quotesText(before string) bool {
	return summaryLabel().MatchString(before) || strings.Contains(before, "<think>") || strings.Count(before, "```")%2 == 1
}

var (
	tokensAtTheEnds = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^` + leadingTokens + `|(?:\s*` + token + `(?:user|assistant|model)?)+\s*$`)
	})
	// GLM, Qwen and DeepSeek-OCR mark boxes and their labels anywhere in a reply. Code is matched so as to be kept.
	boxMarkers = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?s)(```.*?(?:```|$)|`[^`\n]*`)|<\\|/?(?:\\w+_)?(?:box|ref|det|quad)(?:_\\w+)?\\|>")
	})
)

// withoutMarkers leaves the tokens in the midst of a reply, where they may be what the image shows.
func withoutMarkers(text string) string {
	return tokensAtTheEnds().ReplaceAllString(boxMarkers().ReplaceAllString(text, "$1"), "")
}

// withoutLoop trims a reply that repeats itself until it is stopped. A model that
// ends by itself after some equal lines is taken to have copied them.
func withoutLoop(reply Reply) Reply {
	const (
		longestUnit, fewestRepeats, keptRepeats = 2000, 5, 3
		shortestLoop                            = 256
		// Some gateways call every ending a stop, but no screen holds this much of one line.
		certainLoop = 8000
	)
	text := reply.Text
	for unit := 1; unit <= min(longestUnit, len(text)/fewestRepeats); unit++ {
		start := len(text) - unit
		for start > 0 && text[start-1] == text[start-1+unit] {
			start--
		}
		length := len(text) - start
		if length < max(fewestRepeats*unit, shortestLoop) || !reply.CutOff && length < certainLoop {
			continue
		}
		end := start + keptRepeats*unit
		if line := strings.IndexByte(text[end-1:end-1+unit], '\n'); line >= 0 {
			end += line
		}
		for !utf8.RuneStart(text[end]) {
			end++
		}
		reply.Text, reply.CutOff, reply.Looped = strings.TrimSpace(text[:end]), true, true
		break
	}
	return reply
}
