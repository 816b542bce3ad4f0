package main

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

var (
	spaceByHan = regexp.MustCompile(` ?([\p{Han}\x{3000}-\x{303f}]) ?`)
	token      = regexp.MustCompile(`\w+(?:[./\\:@,-]+\w+)*`)
	technical  = regexp.MustCompile(`[0-9_./\\:@,-]|[a-z][A-Z]`)
)

// normalise makes full-width punctuation ASCII and runs of white space one
// space, and drops spaces beside Chinese characters.
func normalise(text string) string {
	return spaceByHan.ReplaceAllString(strings.Join(strings.Fields(norm.NFKC.String(text)), " "), "$1")
}

const claimed = '\x00'

// errorRate returns the character errors in output, as a percentage of truth.
// The order of lines does not count: each true line claims the nearest span of
// the output, long and close matches first. Lines that find none, and output
// that no line claims, are errors in full.
func errorRate(truth, output string) float64 {
	var lines [][]rune
	total, errors := 0, 0
	for line := range strings.Lines(truth) {
		if line := []rune(normalise(line)); len(line) > 0 {
			lines, total = append(lines, line), total+len(line)
		}
	}
	slices.SortStableFunc(lines, func(a, b []rune) int { return cmp.Compare(len(b), len(a)) })
	rest := []rune(normalise(output))
	for _, round := range []struct {
		shortest  int
		tolerance float64
	}{{12, 0}, {12, 0.05}, {12, 0.25}, {1, 0}, {1, 0.6}} {
		lines = slices.DeleteFunc(lines, func(line []rune) bool {
			if len(line) < round.shortest {
				return false
			}
			match := nearest(line, rest)
			if float64(match.distance) > round.tolerance*float64(len(line)) {
				return false
			}
			errors += match.distance
			rest = slices.Replace(rest, match.start, match.end, claimed)
			return true
		})
	}
	for _, line := range lines {
		errors += len(line)
	}
	errors += utf8.RuneCountInString(strings.NewReplacer(" ", "", string(claimed), "").Replace(string(rest)))
	return min(100, 100*float64(errors)/float64(max(total, 1)))
}

type span struct{ distance, start, end int }

// nearest returns the unclaimed span of text with the least edit distance from
// line. Among equals it prefers one made of whole words.
func nearest(line, text []rune) span {
	breaks := func(at int) bool { return at < 0 || at >= len(text) || text[at] == ' ' || text[at] == claimed }
	whole := func(s span) bool { return breaks(s.start-1) && breaks(s.end) }
	column := make([]span, len(line)+1) // the best match of each prefix of line that ends here
	restart := func(at int) {
		for i := range column {
			column[i] = span{distance: i, start: at}
		}
	}
	restart(0)
	best := span{distance: len(line)}
	for at, char := range text {
		if char == claimed {
			restart(at + 1)
			continue
		}
		diagonal := column[0]
		column[0] = span{start: at + 1}
		for i, wanted := range line {
			cell := diagonal
			if wanted != char {
				cell.distance++
			}
			diagonal = column[i+1]
			for _, gap := range [...]span{diagonal, column[i]} {
				if gap.distance+1 < cell.distance {
					cell = span{distance: gap.distance + 1, start: gap.start}
				}
			}
			column[i+1] = cell
		}
		match := column[len(line)]
		match.end = at + 1
		// A wrong last character is one error, not a missing one and a stray one.
		grows := best.end == at && char != ' '
		if match.distance < best.distance || match.distance == best.distance && !whole(best) && (grows || whole(match)) {
			best = match
		}
	}
	return best
}

// exactTokens counts the paths, identifiers and numbers in truth, and those of
// them that output has exactly.
func exactTokens(truth, output string) (found, total int) {
	read := map[string]int{}
	for _, word := range token.FindAllString(norm.NFKC.String(output), -1) {
		read[word]++
	}
	for _, word := range token.FindAllString(norm.NFKC.String(truth), -1) {
		if len(word) < 2 || !technical.MatchString(word) {
			continue
		}
		total++
		if read[word] > 0 {
			read[word]--
			found++
		}
	}
	return found, total
}

var spaceByCJK = regexp.MustCompile(` ?([\p{Han}\p{Hangul}\x{3000}-\x{30ff}\x{ff00}-\x{ffef}]) ?`)

// missedKeys returns the keys that output does not have exactly. Runs of white
// space count as one, spaces beside Chinese, Japanese and Korean do not count,
// and a number does not match inside a longer one.
func missedKeys(keys []string, output string) []string {
	tidy := func(text string) string {
		return spaceByCJK.ReplaceAllString(strings.Join(strings.Fields(text), " "), "$1")
	}
	edge := func(char byte, pattern string) string {
		if char < '0' || char > '9' {
			return ""
		}
		return pattern
	}
	output = tidy(output)
	return slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		return regexp.MustCompile(edge(key[0], `(^|\D)`) + regexp.QuoteMeta(tidy(key)) + edge(key[len(key)-1], `(\D|$)`)).MatchString(output)
	})
}
