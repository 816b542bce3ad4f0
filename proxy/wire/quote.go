package wire

import (
	"bytes"
	"encoding/binary"
)

// crowded is the gap between escaped quotes below which a call of IndexByte for each costs more than skipCrowd.
const crowded = 16

// closingQuote returns the index of the quote that ends the string whose
// contents begin at start, or -1.
func closingQuote(body []byte, start int) int {
	for at := start; ; {
		gap := bytes.IndexByte(body[at:], '"')
		if gap < 0 {
			return -1
		}
		at += gap
		backslashes := 0
		for body[at-1-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return at
		}
		at++
		if gap < crowded {
			at = skipCrowd(body, at)
		}
	}
}

// skipCrowd passes, eight bytes at a time, over a stretch of a string that is
// full of escaped quotes, as JSON and code are. It stops short of any quote
// without a backslash before it, and of any two backslashes in a row.
func skipCrowd(body []byte, at int) int {
	const (
		stretch    = 256
		ones, tops = 0x0101010101010101, 0x8080808080808080
	)
	for rest := body[at-1 : min(at+stretch, len(body))]; len(rest) > 8; rest, at = rest[8:], at+8 {
		before := binary.LittleEndian.Uint64(rest) ^ '\\'*ones
		escaped := ^(before&^tops + (tops - ones) | before) & tops
		// A byte becomes zero if it is a bare quote, or a backslash after another: the two differ by 0x7e.
		word := binary.LittleEndian.Uint64(rest[1:]) ^ '"'*ones ^ (escaped - escaped>>6)
		if (word-ones)&^word&tops != 0 {
			break
		}
	}
	return at
}
