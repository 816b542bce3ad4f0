package cache

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Word is a part of a query between spaces, folded like the texts that it is looked for in.
type Word string

func splitWords(query string) (words []Word) {
	for word := range strings.FieldsSeq(fold(strings.ToValidUTF8(query, "\uFFFD"))) {
		words = append(words, Word(word))
	}
	return slices.Compact(slices.Sorted(slices.Values(words)))
}

// fold removes the differences of case and of width.
func fold(text string) string {
	var folded strings.Builder
	folded.Grow(len(text))
	caser := cases.Fold()
	for line := range strings.Lines(text) {
		if utf8.RuneCountInString(line) == len(line) {
			folded.WriteString(strings.ToLower(line)) // the same for ASCII, and far quicker
			continue
		}
		// Folding the case can split a letter from its accent, which the second NFKC joins again.
		folded.WriteString(norm.NFKC.String(caser.String(norm.NFKC.String(line))))
	}
	return folded.String()
}

// Without the prefix it takes six digits, or a number such as 42 would find images by chance.
var idStart = regexp.MustCompile(`^(?:` + IDPrefix + `([0-9a-f]+)|([0-9a-f]{6,}))$`)

// IDPrefix returns the start of the ids that the word names, or "" if it names none.
func (w Word) IDPrefix() string {
	digits := idStart.FindStringSubmatch(string(w))
	if digits == nil {
		return ""
	}
	return IDPrefix + digits[1] + digits[2]
}

// Searchable returns what a search reads of an image's texts.
func Searchable(texts []Text) string {
	var contents []string
	for _, text := range texts {
		if text.Kind != PageLink {
			contents = append(contents, Unframed(text.Body))
		}
	}
	return fold(strings.Join(contents, "\n"))
}

// matches is the rule of every search: each word is part of one of the image's texts, or begins its id.
func (r Record) matches(words []Word) bool {
	if len(words) == 0 {
		return true
	}
	content := Searchable(r.Texts)
	for _, word := range words {
		if strings.Contains(content, string(word)) {
			continue
		}
		prefix := word.IDPrefix()
		if prefix == "" || !strings.HasPrefix(r.ID, prefix) {
			return false
		}
	}
	return true
}
