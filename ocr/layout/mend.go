package layout

import (
	"regexp"
	"strings"
	"sync"
)

// Mend undoes the mistakes which the text alone gives away.
func Mend(text string) string { return mender()(text) }

var mender = sync.OnceValue(func() func(string) string {
	// Engines learn from books, and see their quotes and ligatures on screens.
	straighten := strings.NewReplacer("‘", "'", "’", "'", "“", `"`, "”", `"`, "ﬁ", "fi", "ﬂ", "fl",
		"=⇒", "=>", "=→", "=>", "-→", "->") // as code fonts draw them
	// In a number or a hash, the letter O can only be a zero.
	hexadecimal, twoDigits := regexp.MustCompile(`\b(?:[0O]x)?[0-9a-fO]{4,}\b`), regexp.MustCompile(`\d.*\d`)
	// Sans-serif fonts draw I and l alike.
	// No word has an l after two capitals, or ends in a consonant and ld but "world".
	acronym, identifier := regexp.MustCompile(`(\bA|[A-Z]{2}|U)l\b`), regexp.MustCompile(`(\w{2}[b-df-hj-kmnpstv-z]|\wer)l(ds?)\b`)
	return func(text string) string {
		text = hexadecimal.ReplaceAllStringFunc(straighten.Replace(text), func(word string) string {
			if !twoDigits.MatchString(word) {
				return word
			}
			return strings.ReplaceAll(word, "O", "0")
		})
		return identifier.ReplaceAllString(acronym.ReplaceAllString(text, "${1}I"), "${1}I$2")
	}
})
