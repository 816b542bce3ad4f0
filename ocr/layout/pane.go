package layout

import (
	"image"
	"image/color"
)

// Pane is the flat area that text sits on: a side bar, an editor, a table's
// cell or a button. The zero Pane is unknown.
type Pane struct {
	Box    image.Rectangle
	Colour color.RGBA
}

// SideBySide reports whether two panes lie left and right of one another.
func SideBySide(a, b Pane) bool {
	return !a.Box.Empty() && !b.Box.Empty() && (a.Box.Max.X <= b.Box.Min.X || b.Box.Max.X <= a.Box.Min.X)
}

// Matches reports whether two panes have the same colour, give or take JPEG's noise.
func (p Pane) Matches(other Pane) bool {
	near := func(a, b byte) bool { return max(a, b)-min(a, b) <= 4 }
	return near(p.Colour.R, other.Colour.R) && near(p.Colour.G, other.Colour.G) && near(p.Colour.B, other.Colour.B)
}
