package backend

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/dsh-vision/dsh-vision/internal/message"
)

// Services disagree on statuses: Gemini answers 400 to a wrong key, Zhipu 429
// to an empty account, llama.cpp 500 to an image that its model cannot take.
// So their words and codes are read first, in this order.
var symptoms = sync.OnceValue(func() []symptom {
	return []symptom{
		{Denied, anyOf(
			`insufficient.(quota|balance|credits?|funds)`, `credit balance`, `arrearage`, `overdue`, `余额不足`, `欠费`,
			`api.?key.{0,12}(invalid|not valid|expired)`, `(invalid|incorrect).{0,3}api.?key`, `authentication.error`,
			`permission.(error|denied)`, `location is not supported`,
		)},
		{Misconfigured, anyOf(
			`(not|n't) support(ed)? (\w+ )?(images?|vision|multi-?modal)( inputs?| content| understanding)?\s*($|[^\w\s]|for|in\b)`,
			`(images?|image_url|vision|multi-?modal)( inputs?| content)? (is |are )?(not|only) (supported|enabled)`,
			`support image input`, `unknown variant .image`, `not an? (vlm|multi-?modal|vision)`, `mmproj`,
			`missing data required for image`, `不支持(图片|图像|视觉|多模态)(输入|理解|$|[^\p{Han}])`,
			`model.not.(found|supported)`, `max_(completion_|output_)?tokens`,
		)},
		{Rejected, anyOf(
			`content.?(filter|policy|management)`, `bio_policy`, `data.?inspection.?failed`, `inappropriate content`, `content exists risk`,
			`sensitive.?content`, `safety system`, `flagged`, `敏感`,
			`(invalid|unsupported|corrupt(ed)?|truncated).image( (data|file|format|size)|\s*($|[^\w\s]))`, `image.(parse.error|too.(large|small))`,
			`invalid_image_(format|size|mode)`, `image_file_too_large`, `unsupported_image_media_type`,
			`unsupported (image )?(mime|media).?type:? .?image/`,
			`(could not|cannot|unable to|failed to) (process|decode|load|parse|read|identify) (the )?(input )?image`,
			`\bimage\b.{0,60}(too (large|big|small)|exceeds?|is not valid|cannot be opened|unknown format|must be (larger|smaller|less)|do not meet)`,
			`(图片|图像).{0,12}(格式|解析|大小|尺寸|过大|过小|损坏)`,
		)},
		{Busy, anyOf(`overloaded`, `rate.?limit`, `server.error`)},
	}
})

type symptom struct {
	kind  Kind
	words *regexp.Regexp
}

func anyOf(patterns ...string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)` + strings.Join(patterns, "|"))
}

// serviceError reads a failed reply, or a 200 that holds an error.
func serviceError(status int, header http.Header, body []byte) *Error {
	report := readReport(body)
	if status == http.StatusOK {
		// OpenRouter has sent its status by the time its provider fails.
		status = report.status
	}
	words := report.message + "\n" + report.codes
	failed := &Error{
		Kind:       classify(status, words),
		Status:     status,
		Message:    message.Of(cmp.Or(report.message, http.StatusText(status), "the service reported an error without a cause")),
		RetryAfter: cmp.Or(retryAfter(header), report.retryDelay),
	}
	if failed.Kind != Denied {
		failed.Limit = limitOf(status, words)
	}
	switch {
	case failed.Limit == Calls:
		failed.Kind = Busy
	case failed.Limit != NoLimit:
		failed.Kind = Misconfigured
	case failed.Kind == Rejected:
		failed.Doubtful = status == http.StatusForbidden || !namesThePicture().MatchString(words)
	}
	return failed
}

var namesThePicture = sync.OnceValue(func() *regexp.Regexp { return anyOf(`image|content|input|图|内容`) })

func classify(status int, words string) Kind {
	if status == http.StatusUnauthorized || status == http.StatusPaymentRequired {
		return Denied
	}
	for _, symptom := range symptoms() {
		// A rate limit may count images or tokens, and is a fault of neither.
		if status == http.StatusTooManyRequests && symptom.kind != Denied {
			break
		}
		// A server in trouble also "fails to process" good images. Ollama's
		// decoder is the one known to blame an image with a 500.
		if status >= http.StatusInternalServerError && symptom.kind == Rejected && !strings.Contains(words, "image: unknown format") {
			continue
		}
		if symptom.words.MatchString(words) {
			return symptom.kind
		}
	}
	switch {
	case status == http.StatusForbidden:
		return Denied
	case status == http.StatusProxyAuthRequired:
		return Unreachable
	case status == 0, status == http.StatusRequestTimeout, status == http.StatusConflict, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return Busy
	default:
		return Misconfigured
	}
}

// report is what an error body says, in whichever shape.
type report struct {
	message    string
	codes      string
	status     int
	retryDelay time.Duration
}

func readReport(body []byte) report {
	if !isJSON(body) {
		if text := strings.TrimSpace(string(body)); !strings.HasPrefix(text, "<") {
			return report{message: text}
		}
		return report{} // a gateway's web page
	}
	root := gjson.ParseBytes(body)
	if root.IsArray() { // Gemini's OpenAI layer
		root = root.Get("0")
	}
	if root.Get("choices.0.error").IsObject() { // OpenRouter
		root = root.Get("choices.0")
	}
	var found report
	for _, path := range []string{"error.message", "error", "message", "msg", "detail", "detail.0.msg"} {
		if value := root.Get(path); value.Type == gjson.String && value.Str != "" {
			found.message = value.Str
			break
		}
	}
	if raw := root.Get("error.metadata.raw").Str; raw != "" { // OpenRouter's provider, verbatim
		found.message += ": " + raw
	}
	found.codes = root.Get("[error.code,error.type,error.status,code]").Raw
	if code := int(cmp.Or(root.Get("error.code").Int(), root.Get("code").Int())); code >= 400 && code < 600 {
		found.status = code
	}
	found.retryDelay, _ = time.ParseDuration(root.Get("error.details.#.retryDelay|0").Str) // Gemini
	return found
}

// holdsError reports whether a reply with a good status is an error after all.
func holdsError(body []byte) bool {
	root := gjson.ParseBytes(body)
	inner := root.Get("error")
	return inner.Str != "" || inner.Get("message").Str != "" || inner.Get("code").Str != "" || inner.Get("code").Num != 0 ||
		root.Get("choices.0.error").IsObject() || root.Get("success").Type == gjson.False
}

func retryAfter(header http.Header) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(wait, 0)
	}
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseFloat(value, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, (24*time.Hour).Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
