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
