package layout

import "image"

// overlay parts a dialog or a menu from the page that it lies on. That is a pane
// with lines of its own, and beside it lines of a pane that reaches under it.
func (b block) overlay() (front, behind block, found bool) {
	tried := map[image.Rectangle]bool{}
	for _, s := range b {
		if !s.inTallPane() || tried[s.Pane.Box] {
			continue
		}
		tried[s.Pane.Box] = true
		box := b.withBars(s.Pane.Box)
		var beside block
		front, behind = nil, nil
		for _, other := range b {
			if other.Pane.Box.In(box.Inset(-2)) && !other.Pane.Box.Empty() {
				front = append(front, other)
				continue
			}
			behind = append(behind, other)
			if other.middle() > box.Min.Y && other.middle() < box.Max.Y && !other.Box.Overlaps(box.Inset(other.Box.Dy())) && other.Pane.Box.Min.X < box.Min.X && other.Pane.Box.Max.X > box.Max.X {
				beside = append(beside, other)
			}
		}
		// The cells of a table and the numbers of an editor's lines are level with all that is beside them.
		if len(rows(front)) >= 2 && len(beside) >= 2 && (beside.levelWith(front, 0.15) < 0.8 || !beside[0].Pane.Matches(s.Pane) && beside.isProse()) {
			return front, behind, true
		}
	}
	return nil, nil, false
}

// withBars extends a pane by the title bar and the row of buttons that adjoin it.
func (b block) withBars(box image.Rectangle) image.Rectangle {
	const near = 4
	for _, s := range b {
		bar := s.Pane.Box
		if bar.Overlaps(box.Inset(-near)) && max(bar.Min.X-box.Min.X, box.Min.X-bar.Min.X, bar.Max.X-box.Max.X, box.Max.X-bar.Max.X) <= near {
			box = box.Union(bar)
		}
	}
	return box
}
