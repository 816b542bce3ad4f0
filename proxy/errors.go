package proxy

import (
	"errors"
	"net/http"
	"regexp"
	"strconv"
	"strings"

	"github.com/dsh-vision/dsh-vision/describe"
	"github.com/dsh-vision/dsh-vision/describe/chain"
	"github.com/dsh-vision/dsh-vision/proxy/wire"
)

// statusClientLeft is nginx's status for the log of a request that nobody waited for.
const statusClientLeft = 499

// Refuse answers a request with an error in the shape that its client expects.
func Refuse(w http.ResponseWriter, r *http.Request, problem *wire.Problem) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	if problem.Status == http.StatusTooManyRequests || problem.Status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "10")
	}
	body := dialectOf(r).ErrorBody(&wire.Problem{Status: problem.Status, Code: problem.Code, Message: "dsh-vision: " + problem.Message})
	w.Header().Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(problem.Status)
	_, _ = w.Write(body)
}

func dialectOf(r *http.Request) *wire.Protocol {
	switch protocol := wire.Detect(r.URL.Path); {
	case protocol != nil:
		return protocol
	case r.Header.Get("Anthropic-Version") != "":
		return wire.Messages
	case r.Header.Get("X-Goog-Api-Key") != "":
		return wire.Gemini
	}
	return wire.Chat
}

func (x *exchange) fail(err error) {
	problem, ok := errors.AsType[*wire.Problem](err)
	x.Problem = chain.ForLog(err)
	switch {
	case x.r.Context().Err() != nil && (!ok || problem.Status != http.StatusRequestTimeout):
		x.w.status, x.Problem = statusClientLeft, ""
		panic(http.ErrAbortHandler) // returning would send an empty 200
	case ok:
	case errors.Is(err, describe.ErrTooManyImages):
		problem = &wire.Problem{Status: http.StatusTooManyRequests, Code: "too_many_new_images", Message: err.Error()}
	case errors.Is(err, describe.ErrStopping):
		problem = &wire.Problem{Status: http.StatusServiceUnavailable, Code: "server_stopping", Message: "the server is stopping; send again"}
	default:
		// Clients show a 400 once. Any other status they retry, or blame on the provider.
		problem = &wire.Problem{Status: http.StatusBadRequest, Code: "describer_failed", Message: messageFor(x.r, err)}
	}
	Refuse(x.w, x.r, problem)
	if x.r.Close {
		x.w.linger(x.r.Body)
	}
}

// DSH reads the wording of a 400. These phrases in a describer's complaint would
// make it retry, blame the provider's key or balance, or compact the conversation.
var rewordings = []struct {
	phrase *regexp.Regexp
	plain  string
}{
	{regexp.MustCompile(`(?i)(HTTP |status )?\b401\b`), "unauthorised"},
	{regexp.MustCompile(`(?i)(HTTP |status )?\b403\b`), "forbidden"},
	{regexp.MustCompile(`(?i)(HTTP |status )?\b429\b`), "throttled"},
	{regexp.MustCompile(`(?i)rate.?limit`), "pace cap"},
	{regexp.MustCompile(`(?i)context[\s_-]?(length|window|size)|context\b`), "input room"},
	{regexp.MustCompile(`(?i)quota|usage[\s_-]+limit`), "allowance"},
	{regexp.MustCompile(`(?i)balance|credits?|budget`), "funds"},
	{regexp.MustCompile(`(?i)too[\s_]+(long|large)`), "oversized"},
	{regexp.MustCompile(`(?i)too many tokens|token limit|token count|prompt length|length of the messages`), "input size"},
}

// messageFor words a describer's failure. Only what the service said is reworded, and only for DSH.
func messageFor(r *http.Request, err error) string {
	message := err.Error()
	if failure, ok := errors.AsType[*chain.Failure](err); ok && failure.FromService && isDSH(r) {
		cause := strings.TrimRight(failure.Cause.Text, ".。")
		plain := cause
		for _, rewording := range rewordings {
			plain = rewording.phrase.ReplaceAllLiteralString(plain, rewording.plain)
		}
		message = strings.Replace(message, cause, plain, 1)
	}
	return strings.ReplaceAll(message, "\n", " ")
}
