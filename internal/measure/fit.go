package measure

import (
	"image"
	"slices"
)

// tallestControl is a button's or a field's height, in heights of its text.
const tallestControl = 5

// ControlOf returns the button or field that some text is the only text of.
// lines has the boxes of all the text in the image.
func (s *Screen) ControlOf(text image.Rectangle, lines []image.Rectangle) (Element, bool) {
	elements := s.ElementsAt(Centre(text))
	at := slices.IndexFunc(elements, func(e Element) bool { return text.Inset(1).In(e.Box) && e.Box.Dy() > text.Dy()+1 })
	if at < 0 {
		return Element{}, false
	}
	e := elements[at]
	// What OCR makes of an icon is no wider than it is high.
	isOtherText := func(line image.Rectangle) bool {
		return Centre(line).In(e.Box) && !line.In(text.Inset(-2)) && 2*line.Dx() > 3*line.Dy()
	}
	// A link in a table's cell or in a bar is clicked on its text, which may be far from the middle.
	isCentred := Centre(e.Box).In(text)
	return e, e.Box.Dy() <= tallestControl*text.Dy() && !slices.ContainsFunc(lines, isOtherText) && (isCentred || s.isApart(e) && !s.holdsElement(e))
}

func (s *Screen) holdsElement(e Element) bool {
	return slices.ContainsFunc(s.Elements(e.Inside()), func(other Element) bool {
		return other.area != e.area && other.area.isSurface && other.Box.In(e.Box)
	})
}

// FieldOf returns the field, or the checkbox, that stands beside or below a label.
func (s *Screen) FieldOf(label image.Rectangle, checkbox bool) (field Element, found bool) {
	height, middle := label.Dy(), Centre(label).Y
	nearest := 0
	for _, e := range s.Elements(image.Rect(label.Min.X-5*height, label.Min.Y, label.Max.X+20*height, label.Max.Y+3*height)) {
		beside := e.Box.Min.Y < middle && middle < e.Box.Max.Y
		isSmall := e.Box.Dx() <= 4*height && e.Box.Dy() <= 3*height
		var distance int
		switch {
		case e.Box.Overlaps(label) || isSmall != checkbox || 3*e.Box.Dy() < 2*height:
			continue
		case beside && e.Box.Min.X > label.Min.X:
			if next := image.Rect(e.Box.Max.X+2, label.Min.Y, e.Box.Max.X+height, label.Max.Y); checkbox && !InkIn(s.img, next).Box.Empty() {
				continue // it belongs to the label that follows it
			}
			distance = (e.Box.Min.X - label.Max.X) / 4 // forms align their fields, however short a label is
		case beside && checkbox && label.Min.X-e.Box.Max.X <= 2*height:
			distance = (label.Min.X - e.Box.Max.X) / 8
		case !checkbox && e.Box.Min.Y > middle && e.Box.Min.X < label.Min.X+height && e.Box.Max.X > label.Min.X:
			distance = e.Box.Min.Y - label.Max.Y
		default:
			continue
		}
		if !found || distance < nearest {
			field, found, nearest = e, true, distance
		}
	}
	return field, found
}

// Fit returns the element, or else the ink, that a model's rough box or point is
// meant for. It returns false if there is nothing but ground there.
func (s *Screen) Fit(guess image.Rectangle) (image.Rectangle, bool) {
	const likeEnough, slack = 0.4, 8
	var best image.Rectangle
	for _, e := range s.Elements(guess) {
		if overlap := Overlap(e.Box, guess); overlap >= likeEnough && overlap > Overlap(best, guess) {
			best = e.Box
		}
	}
	if !best.Empty() {
		return best, true
	}

	isPoint := max(guess.Dx(), guess.Dy()) < slack
	on := s.ElementsAt(Centre(guess))[0]
	if isPoint && on.Box.Dy() <= 2*largestLetter && s.isApart(on) || !isPoint && Size(on.Box) <= 8*Size(guess) && on.Box.Dy() <= 3*guess.Dy() {
		return on.Box, true
	}
	search, gapShare := guess, 0.15
	if isPoint {
		search, gapShare = guess.Inset(-slack), 0.5
	}
	p := paperAround(s.img, search, on.Inside())
	ink := p.spread(p.inkIn(search).Box, gapShare)
	switch {
	case ink.Empty():
		return guess, len(Palette(s.img, search.Intersect(s.img.Rect), 2*s.noise, 2)) > 1 || !on.Flat
	case isPoint || Overlap(ink, guess) >= likeEnough/2:
		return ink, true
	}
	return guess, true
}
