package measure

import (
	"cmp"
	"image"
	"slices"
)

const (
	smallestElement = 8
	// largestLetter is the height up to which a stroke or the hole of a letter may pass for an element.
	largestLetter = 64
)

// Element is something with a box of its own, such as a button, a field, a panel or a picture.
type Element struct {
	// Box takes in its border, and not its shadow.
	Box    image.Rectangle
	Colour Colour
	// Flat is false for a gradient or a picture, whose Colour is only typical.
	Flat bool
	// Border has the widths at the top, right, bottom and left.
	Border       [4]int
	BorderColour Colour
	Radius       int

	area *area
	// holds is true for a surface with something on it, and whole sides around that.
	holds bool
}

// Inside returns the element's box less its border.
func (e Element) Inside() image.Rectangle {
	return grown(e.Box, [4]int{-e.Border[0], -e.Border[1], -e.Border[2], -e.Border[3]})
}

// Elements returns the elements that touch an area, largest first.
func (s *Screen) Elements(near image.Rectangle) []Element {
	var found []Element
	for i := range s.areas {
		a := &s.areas[i]
		if min(a.box.Dx(), a.box.Dy()) < smallestElement || !a.box.Inset(-deepestBorder).Overlaps(near) {
			continue
		}
		measure := s.ofPatch
		if a.isSurface {
			measure = s.ofSurface
		}
		if e, ok := measure(a); ok && e.Box.Overlaps(near) && !s.isLetter(e) {
			e.Radius = s.radius(e.Box)
			found = append(found, e)
		}
	}
	// A surface's border and shadow are a patch of nearly the same box.
	var elements []Element
	for _, e := range found {
		surrounds := func(inner Element) bool {
			return inner.area.isSurface && (Overlap(inner.Box, e.Box) > 0.9 || e.Box.In(inner.Box.Inset(-shortestRun)) && inner.Box.In(e.Box.Inset(-shortestRun)))
		}
		if e.area.isSurface || !slices.ContainsFunc(found, surrounds) {
			elements = append(elements, e)
		}
	}
	slices.SortStableFunc(elements, func(a, b Element) int { return cmp.Compare(Size(b.Box), Size(a.Box)) })
	return elements
}

// ElementsAt returns the element at a point, and then those around it. There
// is always one, since the image is the last.
func (s *Screen) ElementsAt(p image.Point) []Element {
	elements := s.Elements(image.Rectangle{Min: p, Max: p.Add(image.Pt(1, 1))})
	// The box of a surface that goes around a corner holds pixels that are not on it.
	if own := slices.IndexFunc(elements, func(e Element) bool { return e.area == s.areaAt(p) && e.area.isSurface }); own >= 0 {
		elements = elements[:own+1]
	}
	for last := len(elements) - 1; last > 0 && s.isPartOf(elements[last], elements[last-1]); last-- {
		elements = elements[:last]
	}
	if last := len(elements) - 1; last >= 0 {
		elements[last] = s.panelOf(elements[last])
	}
	slices.Reverse(elements)
	if len(elements) == 0 {
		return []Element{{Box: s.img.Rect, Colour: median(sample(s.img, s.img.Rect)), area: &area{}}}
	}
	return elements
}

// panelOf joins a wide section to those of its colour above and below it, where only a
// rule parts them. Those with a frame of their own are fields, and those as wide as the page are bars.
func (s *Screen) panelOf(e Element) Element {
	const narrowestPanel, thickestRule = 4 * largestLetter, 2
	if !e.area.isSurface || e.Box.Dx() < narrowestPanel || e.Box.Dx() == s.img.Rect.Dx() || e.Border[1] > 0 && e.Border[3] > 0 {
		return e
	}
	for _, way := range []int{0, 2} { // up, then down
		for section := e.area; ; {
			d := sidesOf(section.box)[way]
			next := s.areaAt(d.points[0].Add(d.outward.Mul(thickestRule + 1)))
			if next == nil || next == section || !next.isSurface || next.colour != section.colour || next.box.Overlaps(section.box) ||
				max(abs(next.box.Min.X-section.box.Min.X), abs(next.box.Max.X-section.box.Max.X)) > 1 {
				break
			}
			joined, _ := s.ofSurface(next)
			e.Box, e.Border[way], section = e.Box.Union(joined.Box), joined.Border[way], next
			e.Radius = s.radius(e.Box)
		}
	}
	return e
}

// isPartOf reports whether an element is only the icon of a button, the knob of a switch, or the body of a card.
func (s *Screen) isPartOf(part, whole Element) bool {
	inner, outer := part.Box.Size(), whole.Box.Size()
	isIcon := 2*inner.X < 3*inner.Y && outer.Y <= 4*max(inner.X, inner.Y) && outer.Y <= 2*largestLetter && outer.X <= 8*outer.Y && part.Border == [4]int{}
	isBody := !whole.area.isSurface && part.Colour == whole.Colour && inner.X >= outer.X-shortestRun && 20*inner.Y > 11*outer.Y
	return isBody || isIcon && s.isApart(whole)
}

func (s *Screen) ofSurface(a *area) (Element, bool) {
	box := a.box
	isBackground := 50*a.pixels > Size(s.img.Rect) // others may cover any of its sides
	if !isBackground && 10*a.hull < 7*Size(box) {
		box = s.withoutSpurs(a)
	}
	e := Element{Colour: a.colour, Flat: 2*a.lead > a.pixels || s.noise > 1 && s.isEven(a), area: a}
	var edges [4]edge
	straight := 0
	for i, d := range sidesOf(box) {
		edges[i] = s.edgeBeyond(d, a)
		if s.runsAlong(a, d, -2) {
			straight++
		}
	}
	var reach [4]int
	reach, e.Border, e.BorderColour = borderOf(edges)
	e.Box = grown(box, reach).Intersect(s.img.Rect)
	e.holds = straight == len(edges) && 50*a.pixels < 49*a.hull
	// The lines of a chart part its ground into shapes too. Unlike an empty field, they have no one border.
	onGround, framed := 0, 0
	for _, beyond := range edges {
		if beyond.outside == a.colour {
			onGround++
		}
		if beyond.border > 0 && beyond.colour.Distance(e.BorderColour) < faintestInk {
			framed++
		}
	}
	isLeftOver := !e.holds && onGround >= 3 && framed < len(edges) && !s.isApart(e)
	return e, isBackground || !isLeftOver && straight >= 3 && 10*a.hull >= 7*Size(box) && 2*a.hull <= 3*Size(box)
}

// borderOf returns how far an element reaches beyond its surface on each side, and its border's widths and colour.
func borderOf(edges [4]edge) (reach, widths [4]int, colour Colour) {
	for i, beyond := range edges {
		// The narrow gap to a neighbour has the colour that lies beyond the other sides.
		isGap := beyond.border > 2 && edges[(i+1)%4].outside.Distance(beyond.colour) < faintestInk/2 && edges[(i+3)%4].outside.Distance(beyond.colour) < faintestInk/2
		// A shadow is darker on one side than on the opposite one.
		isShadow := beyond.fades && beyond.colour.Distance(beyond.outside) < faintestInk && (edges[0].colour != edges[2].colour || edges[1].colour != edges[3].colour)
		// A neighbour's border lies against its own.
		if opposite := edges[(i+2)%4].border; opposite > 0 && beyond.border == 2*opposite {
			beyond.reach, beyond.border = beyond.reach-opposite, opposite
		}
		reach[i] = beyond.reach - beyond.border
		if beyond.border > 0 && !isGap && !isShadow {
			reach[i], widths[i], colour = beyond.reach, beyond.border, cmp.Or(colour, beyond.colour)
		}
	}
	return reach, widths, colour
}

// runsAlong reports whether a surface covers most of a side that is moved outward by offset.
func (s *Screen) runsAlong(a *area, d side, offset int) bool {
	return d.share(offset, func(p image.Point) bool { return s.areaAt(p) == a || ColourAt(s.img, p).Distance(a.colour) <= s.noise }) > 0.7
}

// withoutSpurs returns a surface's box less any thin lines of its colour that lead out of it, as a tab's rule does.
func (s *Screen) withoutSpurs(a *area) image.Rectangle {
	box := a.box
	for _, i := range []int{1, 3, 0, 2} {
		d, depth, most := sidesOf(box)[i], 0, []int{box.Dy(), box.Dx()}[i%2]-smallestElement
		for depth < most && (!s.runsAlong(a, d, -depth) || !s.runsAlong(a, d, -depth-2)) {
			depth++
		}
		var by [4]int
		if depth < most {
			by[i] = -depth
		}
		box = grown(box, by)
	}
	return box
}

// isEven reports whether a surface has one colour at all of its sides, but for noise.
func (s *Screen) isEven(a *area) bool {
	sides := sidesOf(a.box)
	return !slices.ContainsFunc(sides[:], func(d side) bool { return s.colourAlong(d, -2).Distance(a.colour) > s.noise })
}

// ofPatch finds what has no flat surface, such as a photograph or a button with
// a steep gradient, and what has several, such as a table.
func (s *Screen) ofPatch(a *area) (Element, bool) {
	if min(a.box.Dx(), a.box.Dy()) < 3*smallestElement/2 || 10*a.hull < 7*Size(a.box) {
		return Element{}, false
	}
	var shadow [4]int
	for i, d := range sidesOf(a.box) {
		depth, straight := s.edgeWithin(d, min(deepestBorder+1, a.box.Dx()/3, a.box.Dy()/3))
		if !straight {
			return Element{}, false
		}
		shadow[i] = -depth
	}
	e := Element{Box: grown(a.box, shadow), area: a}
	width, colour := s.borderWithin(e.Box)
	e.Border, e.BorderColour = [4]int{width, width, width, width}, colour
	colours := sample(s.img, e.Box)
	e.Colour = median(colours)
	same := slices.DeleteFunc(slices.Clone(colours), func(c Colour) bool { return c.Distance(e.Colour) >= s.noise })
	e.Flat = 2*len(same) > len(colours)
	// A word in bold can have straight sides too, but its ground shows through it.
	ground := s.colourAlong(sidesOf(e.Box)[0], 2)
	covering := slices.DeleteFunc(slices.Clone(colours), func(c Colour) bool { return c.Distance(ground) < faintestInk })
	isWord := width == 0 && e.Box.Dy() < largestLetter && 4*len(covering) < 3*len(colours) && 4*len(covering) > len(colours)
	return e, !isWord
}

// isLetter reports whether an element is only a part of a letter. Unlike a
// checkbox or a round button, it has other strokes close by.
func (s *Screen) isLetter(e Element) bool {
	a, width, height := e.area, e.Box.Dx(), e.Box.Dy()
	isOblong := 20*a.hull >= 19*Size(a.box)
	isSmall := max(width, height) <= largestLetter || !isOblong && height <= 4*largestLetter
	isRound := 16*max(width, height) <= 17*min(width, height) && 2*a.pixels > a.hull
	if !isSmall || e.holds && (isOblong || isRound) || 2*width > 3*height && height > 2*smallestElement {
		return false
	}
	if 6*slices.Max(e.Border[:]) > min(width, height) { // a stroke, not a border
		return true
	}
	for _, d := range sidesOf(e.Box) {
		for offset := 2; offset <= max(2, max(width, height)/6); offset++ {
			if !s.isClear(d, offset) {
				return true
			}
		}
	}
	return false
}

// isClear reports whether a side that is moved outward meets no ink.
func (s *Screen) isClear(d side, offset int) bool {
	const faint = 24 // a shadow is no ink
	around := s.colourAlong(d, 2)
	return d.share(offset, func(p image.Point) bool { return ColourAt(s.img, p).Distance(around) < faint }) == 1
}

// isApart reports whether one surface surrounds an element, as it does a button and not a table's cell.
func (s *Screen) isApart(e Element) bool {
	var around []*area
	for _, d := range sidesOf(e.Box) {
		for offset := 1; offset <= deepestBorder; offset++ {
			if a := s.areaAt(d.points[len(d.points)/2].Add(d.outward.Mul(offset))); a != nil && a.isSurface && a != e.area {
				around = append(around, a)
				break
			}
		}
	}
	return len(around) >= 3 && len(slices.Compact(around)) == 1
}
