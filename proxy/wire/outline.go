package wire

import (
	"errors"
	"fmt"
	"sort"
	"strings"
	"unsafe"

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
	text string
	cuts []cut
	// within is nil, unless the body is the contents of a string in another.
	within *quoted
	from   int // where in those contents the body begins
	// abandoned ends every walk.
	abandoned bool
}

type cut struct {
	at      int // in the outline
	removed int // bytes left out up to here, this cut included
}

func parse(body []byte, maxDepth int) (value, error) {
	root, err := (&outline{body: body}).parse(maxDepth)
	if err == nil && !root.isObject() {
		return value{}, ErrInvalid
	}
	return root, err
}

func (o *outline) parse(maxDepth int) (value, error) {
	body := o.body
	var text strings.Builder
	text.Grow(min(len(body), 16<<10))
	o.cuts = make([]cut, 0, 64)
	copied, depth := 0, 0
	for i := 0; i < len(body); i++ {
		switch body[i] {
		case '{', '[':
			// gjson.Valid recurses without a limit of its own.
			depth++
			if depth > maxDepth {
				return value{}, fmt.Errorf("the request body nests deeper than %d levels (limits.jsonDepth)", maxDepth)
			}
		case '}', ']':
			depth--
		case '"':
			start := i + 1
			i = closingQuote(body, start)
			if i < 0 {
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

	o.text = text.String()
	if !gjson.Valid(o.text) {
		return value{}, ErrInvalid
	}
	return value{strings.TrimSpace(o.text), o}, nil
}

// offsetOf returns where a part of the outline's text begins. gjson's raw walk,
// the one that unescapes no values, gives parts and no offsets.
func (o *outline) offsetOf(part string) int {
	return int(uintptr(unsafe.Pointer(unsafe.StringData(part))) - uintptr(unsafe.Pointer(unsafe.StringData(o.text))))
}

// inBody maps an offset in the outline to the same place in the body.
func (o *outline) inBody(offset int) int {
	passed := sort.Search(len(o.cuts), func(i int) bool { return o.cuts[i].at > offset })
	if passed == 0 {
		return offset
	}
	return offset + o.cuts[passed-1].removed
}
