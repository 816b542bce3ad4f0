package tesseract

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/dsh-vision/dsh-vision/ocr/layout"
	"github.com/dsh-vision/dsh-vision/ocr/page"
)

func isIdeograph(r rune) bool {
	return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func isAlphanumeric(r rune) bool {
	return r <= unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// readIdeographic reads the doubtful lines again as Chinese. The Latin words
// among its characters then go back to the model that is good at them.
func (j *job) readIdeographic(ctx context.Context, readings []*reading) error {
	if j.ideographs == "" {
		return nil
	}
	// Icons alone are no reason to load another model.
	if j.alphabets != "" && !slices.ContainsFunc(readings, func(r *reading) bool { return 2*r.Box.Dx() > 3*r.Box.Dy() && r.mayBeIdeographic() }) {
		return nil
	}
	var first, second []*reading
	for _, r := range readings {
		// A character or two, on a line of their own, can pass for a short word.
		if j.alphabets == "" || r.mayBeIdeographic() || 2*r.Box.Dx() < 5*r.Box.Dy() && r.Letters() > 0 && !r.Verified {
			first, second = append(first, r), append(second, newReading(r.Ideographic()))
		}
	}
	if err := j.recognise(ctx, j.ideographs, ideographicStyle, second); err != nil {
		return err
	}
	// Icons and cursors pass for single characters, so it takes a word to show
	// that a page has any Chinese.
	j.hasIdeographs = j.hasIdeographs || slices.ContainsFunc(second, (*reading).hasIdeographicWord)
	if j.alphabets != "" && !j.hasIdeographs {
		return nil
	}
	var latin []*reading
	mixed := map[*reading][]stretch{}
	for i, r := range first {
		if j.alphabets != "" && !second[i].beats(r) {
			continue
		}
		r.set(second[i].words)
		r.Grid = page.Grid{}
		mixed[r] = locate(second[i].Line, stretches(r.Text))
		for _, s := range mixed[r] {
			if s.again != nil {
				latin = append(latin, s.again)
			}
		}
	}
	if err := j.readAlphabetic(ctx, latin); err != nil {
		return err
	}
	for r, parts := range mixed {
		r.Text = join(parts)
	}
	return nil
}

// mayBeIdeographic reports whether a line read badly and has room for a square character.
func (r *reading) mayBeIdeographic() bool {
	if r.Verified || r.Box.Dy() < 8 || r.meanConfidence() >= 65 && !slices.ContainsFunc(r.words, Word.isGarbled) {
		return false
	}
	for i, g := range r.Glyphs {
		for _, next := range r.Glyphs[i:min(i+3, len(r.Glyphs))] {
			g = g.Union(next)
			if (10*g.Dy() >= 9*r.Ascent || r.meanConfidence() < 30) && 4*g.Dx() >= 3*g.Dy() && 5*g.Dx() <= 6*g.Dy() || i == 0 && next.Dx() > next.Dy() {
				return true
			}
		}
	}
	return false
}

// isGarbled reports whether a word is what ideographs become when read as
// letters: a doubtful scrap, or a jumble of capitals.
func (w Word) isGarbled() bool {
	capitals := 0
	for _, char := range w.Text {
		if unicode.IsUpper(char) || char > unicode.MaxASCII {
			capitals++
		}
	}
	return w.Confidence < 85 && (len(w.Text) <= 4 || capitals >= 2)
}

func (r *reading) hasIdeographicWord() bool {
	inRow := 0
	for _, word := range r.words {
		for _, char := range word.Text {
			inRow++
			if !isIdeograph(char) || word.Confidence < 80 {
				inRow = 0
			}
			if inRow == 2 {
				return true
			}
		}
	}
	return false
}

// beats reports whether a reading as Chinese is better than the alphabetic one.
func (r *reading) beats(alphabetic *reading) bool {
	sure, all := 0, 0
	for _, word := range r.words {
		for _, char := range word.Text {
			if isIdeograph(char) {
				all++
				if word.Confidence >= 80 {
					sure++
				}
			}
		}
	}
	return sure >= 2 && 3*sure >= all || all > 0 && r.meanConfidence() > alphabetic.meanConfidence()+10 || sure == 1 && all == 1 && (alphabetic.Confidence < 50 || r.Confidence >= 85)
}

func (r *reading) meanConfidence() int {
	sum, length := 0, 0
	for _, word := range r.words {
		n := len([]rune(word.Text))
		sum, length = sum+n*word.Confidence, length+n
	}
	return sum / max(length, 1)
}

// A stretch of a mixed line is either all ideographs or all Latin.
type stretch struct {
	text   []rune
	latin  bool
	spaced bool     // a space comes before it
	again  *reading // the Latin stretch read by itself
}

func stretches(text string) []stretch {
	var all []stretch
	add := func(chars []rune, latin bool) {
		if n := len(all) - 1; n >= 0 && all[n].latin == latin {
			all[n].text = append(all[n].text, chars...)
		} else if len(chars) > 0 {
			all = append(all, stretch{text: slices.Clone(chars), latin: latin})
		}
	}
	for rest := []rune(text); len(rest) > 0; {
		n := slices.IndexFunc(rest, isIdeograph)
		if n < 0 {
			n = len(rest)
		}
		between := rest[:n]
		if n == 0 || !slices.ContainsFunc(between, isAlphanumeric) && (len(all) > 0 && n < 3 || slices.ContainsFunc(between, layout.Unspaced)) {
			add(rest[:max(n, 1)], false)
			rest = rest[max(n, 1):]
			continue
		}
		core := strings.TrimFunc(string(between), func(r rune) bool { return r == ' ' || layout.Unspaced(r) })
		if len(all) > 0 { // the model writes these in ASCII, though they belong to the Chinese
			core = strings.TrimLeft(core, ":;,?!) ")
		}
		if n < len(rest) {
			core = strings.TrimRight(core, "( ")
		}
		before, after, _ := strings.Cut(string(between), core)
		add([]rune(strings.TrimSpace(before)), false)
		add([]rune(core), true)
		add([]rune(strings.TrimSpace(after)), false)
		rest = rest[n:]
	}
	return all
}

// locate finds the glyphs of each stretch. Tesseract's own boxes are too rough,
// but ideographs all have one width, which fixes where their stretches end.
func locate(line page.Line, parts []stretch) []stretch {
	glyphs, n := line.Glyphs, len(line.Glyphs)
	if len(parts) < 2 || n < len(parts) || n > 400 {
		return parts
	}
	em := float64(line.Ascent) / 0.95
	squares := make([]int, n+1) // how many of the first glyphs are as large as an ideograph
	for i, g := range glyphs {
		squares[i+1] = squares[i]
		if 100*g.Dy() >= 88*line.Ascent && 3*g.Dx() > 2*line.Ascent {
			squares[i+1]++
		}
	}
	gap := func(i int) float64 { return float64(glyphs[i].Min.X-glyphs[i-1].Max.X) / em }
	type step struct {
		cost float64
		from int
	}
	steps := make([][]step, len(parts)+1) // by stretches placed and glyphs used
	for p := range steps {
		steps[p] = slices.Repeat([]step{{cost: math.Inf(1)}}, n+1)
	}
	steps[0][0].cost = 0
	for p, part := range parts {
		expected, slack := part.width()
		for from := range n {
			start := steps[p][from].cost
			if from > 0 {
				start -= 4 * math.Min(gap(from), 0.35)
			}
			for to := from + 1; to <= n && !math.IsInf(start, 1); to++ {
				misfit := (float64(glyphs[to-1].Max.X-glyphs[from].Min.X)/em - expected) / slack
				cost := start + math.Abs(misfit)
				if part.latin {
					cost += 1.5 * float64(squares[to]-squares[from])
				}
				if cost < steps[p+1][to].cost {
					steps[p+1][to] = step{cost, from}
				}
			}
		}
	}
	for p, to := len(parts)-1, n; p >= 0; p-- {
		from := steps[p+1][to].from
		parts[p].spaced = from > 0 && gap(from) > 0.22
		if parts[p].latin {
			parts[p].again = newReading(line.Slice(from, to))
		}
		to = from
	}
	return parts
}

// width returns how wide a stretch's ink should be, in ems, and how sure that is.
func (s stretch) width() (ems, slack float64) {
	if s.latin {
		return 0.55 * float64(len(s.text)), 0.4 + 0.12*float64(len(s.text))
	}
	slack = 0.3
	for i, char := range s.text {
		switch {
		case isIdeograph(char):
			ems++
			slack += 0.04
		case char == ' ':
			ems += 0.3
		case i == len(s.text)-1:
			ems += 0.45
		default:
			ems += 0.9
			slack += 0.15
		}
	}
	return ems - 0.1, slack
}

// fullWidth restores the punctuation that Tesseract's Chinese model has only in ASCII.
var fullWidth = strings.NewReplacer(" ", "", ",", "，", ":", "：", ";", "；", "?", "？", "!", "！")

func join(parts []stretch) string {
	words := []string{""}
	for _, s := range parts {
		piece := string(s.text)
		switch {
		case !s.latin && !strings.ContainsFunc(piece, func(r rune) bool { return unicode.Is(unicode.Hangul, r) }):
			piece = fullWidth.Replace(piece)
		case s.again != nil && s.again.improvesOn(piece):
			piece = s.again.Text
		}
		if s.spaced {
			words = append(words, piece)
		} else {
			words[len(words)-1] += piece
		}
	}
	return layout.JoinWords(words)
}

func (r *reading) improvesOn(first string) bool {
	isASCII := r.Text != "" && len(r.Text) == len([]rune(r.Text))
	miscount := func(text string) int {
		n := len([]rune(strings.ReplaceAll(text, " ", "")))
		return max(n-len(r.Glyphs), len(r.Glyphs)-n)
	}
	if len(r.Text) < len([]rune(first))-1 && !r.Verified { // the stretch was cut in the wrong place
		return false
	}
	return isASCII && (r.Verified || r.meanConfidence() >= 75 || miscount(r.Text) < miscount(first) || r.meanConfidence() >= 50 && miscount(r.Text) == miscount(first))
}
