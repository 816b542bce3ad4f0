package page

import (
	"image"
	"slices"
)

// faintest is the least contrast that counts as ink.
const faintest = 24

// findMarks returns the connected patches of ink. A pixel must be a third as
// strong as the strongest near it, which parts close letters and leaves out
// JPEG's ringing.
func findMarks(ink *image.Gray) []shape {
	const block = 4
	w, h := ink.Rect.Dx(), ink.Rect.Dy()
	stride := w/block + 3
	peaks := make([]byte, stride*(h/block+3)) // with a border of one block
	for y := range h {
		row := peaks[(y/block+1)*stride+1:]
		for x, v := range ink.Pix[y*ink.Stride:][:w] {
			if v >= faintest {
				row[x/block] = max(row[x/block], v)
			}
		}
	}
	var runs []run
	for y := range h {
		row := ink.Pix[y*ink.Stride:][:w]
		runs = appendRuns(runs, y, 0, w, func(x int) bool {
			if row[x] < faintest {
				return false
			}
			peak := byte(0)
			for dy := range 3 {
				near := peaks[(y/block+dy)*stride+x/block:]
				peak = max(peak, near[0], near[1], near[2])
			}
			return row[x] >= peak/3
		})
	}
	return withoutGrain(connect(runs, always), ink.Rect)
}

// withoutGrain drops the marks in any square that has more of them than the
// smallest print could. Sand, leaves and noise would take minutes to group.
func withoutGrain(marks []shape, bounds image.Rectangle) []shape {
	const side, most = 64, 200 // dense Chinese at 12 pixels has about 80
	stride := bounds.Dx()/side + 1
	counts := make([]int, stride*(bounds.Dy()/side+1))
	square := func(m shape) int { return m.box.Min.Y/side*stride + m.box.Min.X/side }
	for _, m := range marks {
		counts[square(m)]++
	}
	return slices.DeleteFunc(marks, func(m shape) bool { return counts[square(m)] > most })
}

// typicalHeight returns the height of a page's ordinary letters.
func typicalHeight(marks []shape) int {
	var heights []int
	for _, m := range marks {
		if m.box.Dy() >= 5 && m.box.Dx() >= 3 {
			heights = append(heights, m.box.Dy())
		}
	}
	if len(heights) == 0 {
		return 10
	}
	slices.Sort(heights)
	return heights[len(heights)*2/3]
}

// keepGlyphs drops rules, frames, bars and pictures, and frees the letters
// that touch a rule or an underline.
func keepGlyphs(marks []shape, ink *image.Gray, typical int) []shape {
	var glyphs []shape
	for _, m := range marks {
		pieces := []shape{m}
		if max(m.box.Dx(), m.box.Dy()) >= 3*typical {
			pieces = withoutRules(m, ink, typical)
		}
		for _, piece := range pieces {
			if !piece.isSolid(ink, typical) && !piece.isGuide(ink, typical) && piece.box.Dy() < max(12*typical, 200) {
				glyphs = append(glyphs, piece)
			}
		}
	}
	return glyphs
}

// isGuide reports whether a mark is a faint upright line, such as editors draw at each indent.
func (s shape) isGuide(ink *image.Gray, typical int) bool {
	return 10*s.box.Dy() > 14*typical && s.box.Dy() >= 8*s.box.Dx() && s.peak(ink) < 100
}

func (s shape) peak(ink *image.Gray) (peak int) {
	for _, r := range s.runs {
		peak = max(peak, int(slices.Max(ink.Pix[int(r.y)*ink.Stride:][r.x0:r.x1])))
	}
	return peak
}

// setApart separates the marks that tower over the text and have no like
// beside them, as a heading's letters would: avatars, logos and borders.
// The marks are sorted from the top.
func setApart(marks []shape, typical int) (text, giants []shape) {
	hasPeer := make([]bool, len(marks))
	isPeer := func(of, m shape) bool {
		h := of.box.Dy()
		return 2*m.box.Dy() > h && m.box.Dy() < 2*h && 6*m.box.Dx() > m.box.Dy() && 2*gapX(of.box, m.box) < h && -4*gapX(of.box, m.box) < h &&
			-3*gapY(of.box, m.box) > 2*min(h, m.box.Dy()) && of.stroke() < 3*m.stroke() && m.stroke() < 3*of.stroke()
	}
	neighbours(len(marks), func(i int) image.Rectangle { return marks[i].box }, -1, func(i, j int) {
		if max(marks[i].box.Dy(), marks[j].box.Dy()) > 2*typical {
			hasPeer[i], hasPeer[j] = hasPeer[i] || isPeer(marks[i], marks[j]), hasPeer[j] || isPeer(marks[j], marks[i])
		}
	})
	for i, m := range marks {
		switch {
		case m.box.Dy() <= 2*typical+2 || hasPeer[i] && 22*m.stroke() > float64(m.box.Dy()):
			text = append(text, m)
		case 4*m.box.Dx() > m.box.Dy():
			giants = append(giants, m)
		}
	}
	return text, giants
}

// stroke returns the mean width of a mark's strokes.
func (s shape) stroke() float64 { return float64(s.area) / float64(len(s.runs)) }

// isSolid reports whether a mark is a block or a disc, not a stroke.
func (s shape) isSolid(ink *image.Gray, typical int) bool {
	w, h := s.box.Dx(), s.box.Dy()
	if 3*min(w, h) <= 2*typical || min(w, h) < 7 || 10*s.area <= 7*w*h || 2*w <= h && w <= typical {
		return false
	}
	// A small, dense character covers its box too, but not evenly.
	core, weakest, strongest := s.box.Inset(min(w, h)/5), 255, 0
	for y := core.Min.Y; y < core.Max.Y; y++ {
		row := ink.Pix[y*ink.Stride:][core.Min.X:core.Max.X]
		weakest, strongest = min(weakest, int(slices.Min(row))), max(strongest, int(slices.Max(row)))
	}
	return 3*weakest > 2*strongest
}

// withoutRules erases the long, thin, straight parts of a mark, and returns
// the pieces that are left.
func withoutRules(m shape, ink *image.Gray, typical int) []shape {
	const slender = 18 // a rule is this many times as long as it is thick
	const on, rule = 1, 2
	w, h := m.box.Dx(), m.box.Dy()
	state := make([]byte, w*h)
	for _, r := range m.runs {
		row := state[(int(r.y)-m.box.Min.Y)*w:]
		for x := int(r.x0); x < int(r.x1); x++ {
			row[x-m.box.Min.X] = on
		}
	}
	// erase marks the pixels of long runs that are thin across. It keeps
	// those where a stroke crosses, so descenders survive an underline.
	erase := func(lines, length, across, along int) (found int) {
		for line := range lines {
			for _, r := range appendRuns(nil, line, 0, length, func(i int) bool { return state[line*across+i*along] != 0 }) {
				if r.length() < 3*typical {
					continue
				}
				thickest := min(max(r.length()/slender, 1), typical/4+2)
				var thin []int
				for i := int(r.x0); i < int(r.x1); i++ {
					first, last := line, line
					for first > 0 && last-first < thickest && state[(first-1)*across+i*along] != 0 {
						first--
					}
					for last < lines-1 && last-first < thickest && state[(last+1)*across+i*along] != 0 {
						last++
					}
					if last-first < thickest {
						thin = append(thin, line*across+i*along)
					}
				}
				if 2*len(thin) > r.length() {
					for _, at := range thin {
						state[at] = rule
					}
					found |= 1 << (2 * line / lines)
				}
			}
		}
		return found
	}
	const bothHalves = 0b11
	rows, columns := erase(h, w, w, 1), erase(w, h, 1, w)
	if rows == 0 && columns == 0 {
		return []shape{m}
	}
	var runs []run
	for _, r := range m.runs {
		y := int(r.y)
		runs = appendRuns(runs, y, int(r.x0), int(r.x1), func(x int) bool {
			if state[(y-m.box.Min.Y)*w+x-m.box.Min.X] == rule {
				ink.Pix[y*ink.Stride+x] = 0
				return false
			}
			return true
		})
	}
	framed := rows == bothHalves && h > typical || columns != 0
	return slices.DeleteFunc(connect(runs, always), func(piece shape) bool {
		isCorner := framed && !piece.box.In(m.box.Inset(1))
		return isCorner || 2*max(piece.box.Dx(), piece.box.Dy()) < typical && (framed || 4*piece.box.Dy() < typical)
	})
}
