package wire

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// quoted is the string that an outline's body was read from.
type quoted struct {
	value
	// How far offsets have been mapped, in the string and in the body. Edits come in order, so this is linear.
	read, written int
}

// unquote returns a string's contents as a body of their own, whose edits apply to the string.
func unquote(text value) *outline {
	raw := text.raw()
	raw = raw[1 : len(raw)-1]
	body := make([]byte, 0, len(raw))
	for {
		plain := bytes.IndexByte(raw, '\\')
		if plain < 0 {
			return &outline{body: append(body, raw...), within: &quoted{value: text}}
		}
		char, size := unescape(raw[plain:])
		body = utf8.AppendRune(append(body, raw[:plain]...), char)
		raw = raw[plain+size:]
	}
}

// unescape reads the escape that raw begins with.
func unescape(raw []byte) (char rune, size int) {
	unit := func(at int) rune {
		if len(raw) < at+6 || raw[at] != '\\' || raw[at+1] != 'u' {
			return -1
		}
		code, err := strconv.ParseUint(string(raw[at+2:at+6]), 16, 16)
		if err != nil {
			return -1
		}
		return rune(code)
	}
	first := unit(0)
	if first < 0 {
		if i := strings.IndexByte(`"\/bfnrt`, raw[1]); i >= 0 {
			return rune("\"\\/\b\f\n\r\t"[i]), 2
		}
		return utf8.RuneError, 2
	}
	if !utf16.IsSurrogate(first) {
		return first, 6
	}
	if pair := utf16.DecodeRune(first, unit(6)); pair != utf8.RuneError {
		return pair, 12
	}
	return utf8.RuneError, 6
}

// offset maps an offset in the unquoted body to the same place in the body around it.
func (q *quoted) offset(unquoted int) int {
	if unquoted < q.written {
		q.read, q.written = 0, 0
	}
	raw := q.raw()[1:]
	for q.written < unquoted {
		plain := bytes.IndexByte(raw[q.read:q.read+unquoted-q.written], '\\')
		if plain < 0 {
			q.read += unquoted - q.written
			q.written = unquoted
			break
		}
		char, size := unescape(raw[q.read+plain:])
		q.read += plain + size
		q.written += plain + utf8.RuneLen(char)
	}
	return q.start() + 1 + q.read
}

// edit replaces a span of the outline's body, through as many strings as hold it.
func (o *outline) edit(start, end int, with []byte) Edit {
	if o.within == nil {
		return Edit{start, end, with}
	}
	return o.within.outline.edit(o.within.offset(o.from+start), o.within.offset(o.from+end), escape(string(with)))
}

// escape returns text as it is written inside a string.
func escape(text string) []byte {
	encoded := encode(text)
	return encoded[1 : len(encoded)-1]
}
