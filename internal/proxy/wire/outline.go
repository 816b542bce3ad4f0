package wire

import (
	"bytes"
	"errors"
	"fmt"
	"sort"
	"strings"

	"github.com/tidwall/gjson"
)

// longString is the length past which a string is left out of the outline. A
// name of 32 characters fits within it even when each is a \u escape, so every
// key and type that matters here stays in.
const longString = 32 * len(`\u0000`)

// ErrInvalid means that a body is not a JSON object.
var ErrInvalid = errors.New("the request body is not a valid JSON object")

// outline is a body with its long strings emptied. Almost all of a request is
// long strings, so gjson checks and walks the outline in a fraction of the time
// that the body would take.
type outline struct {
	body []byte
	cuts []cut
}

type cut struct {
	at      int // in the outline
	removed int // bytes left out up to here, this cut included
}

func parse(body []byte, maxDepth int) (value, error) {
	o := &outline{body: body}
	var text strings.Builder
	text.Grow(min(len(body), 4<<10))
	o.cuts = make([]cut, 0, 64)
	copied, depth := 0, 0
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '{', '[':
			// gjson.Valid recurses without a limit of its own.
			if depth++; depth > maxDepth {
				return value{}, fmt.Errorf("the request body nests deeper than %d levels (limits.jsonDepth)", maxDepth)
			}
		case '}', ']':
			depth--
		case '"':
			start := i + 1
			if i = closingQuote(body, start); i < 0 {
				return value{}, ErrInvalid
			}
			if i-start > longString {
				text.Write(body[copied:start])
				o.cuts = append(o.cuts, cut{at: text.Len(), removed: i - text.Len()})
				copied = i
			}
		}
	}
	text.Write(body[copied:])

	root := gjson.Parse(text.String())
	if !root.IsObject() || !gjson.Valid(text.String()) {
		return value{}, ErrInvalid
	}
	return value{root, o}, nil
}

// closingQuote returns the index of the quote that ends the string whose
// contents begin at start, or -1.
func closingQuote(body []byte, start int) int {
	for at := start; ; at++ {
		next := bytes.IndexByte(body[at:], '"')
		if next < 0 {
			return -1
		}
		at += next
		backslashes := 0
		for body[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
	}
}

// inBody maps an offset in the outline to the same place in the body.
func (o *outline) inBody(offset int) int {
	passed := sort.Search(len(o.cuts), func(i int) bool { return o.cuts[i].at > offset })
	if passed == 0 {
		return offset
	}
	return offset + o.cuts[passed-1].removed
}
