package diff

import (
	"bytes"
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/measure"
)

// unit is about half the height of a line of text, as far as a screen's size tells.
func unit(screen image.Rectangle) int {
	const usualWidth = 1600
	return 8 * max(1, (max(screen.Dx(), min(screen.Dy(), 2*screen.Dx()))+usualWidth/2)/usualWidth)
}

type framed struct {
	Change
	line, frame image.Rectangle
}

// gather frames each change, and joins those whose frames would show much the same.
func gather(changes []Change, a, b *image.RGBA) (all []framed) {
	for _, change := range changes {
		all = append(all, frameOf(change, a, b))
	}
	for len(all) > 1 {
		first, second, least := 0, 0, 0
		for i := range all {
			for j := i + 1; j < len(all); j++ {
				p, q := all[i], all[j]
				added := measure.Size(p.frame.Union(q.frame)) + measure.Size(p.line.Union(q.line)) - measure.Size(p.frame) - measure.Size(q.frame) - measure.Size(p.line) - measure.Size(q.line)
				if second == 0 || added < least {
					first, second, least = i, j, added
				}
			}
		}
		if least > 0 && len(all) <= mostAreas {
			break
		}
		joined, other := &all[first], all[second]
		joined.Box, joined.line, joined.frame = joined.Box.Union(other.Box), joined.line.Union(other.line), joined.frame.Union(other.frame)
		all = slices.Delete(all, second, second+1)
	}
	return all
}

// frameOf adds to a change where its name is likely to be: the rest of its line, above it, and on either side.
func frameOf(change Change, a, b *image.RGBA) framed {
	box, u := change.Box, unit(a.Rect)
	line := box
	if box.Dy() <= 4*u {
		line = line.Union(measure.TextAround(a, box)).Union(measure.TextAround(b, box))
		// A line of prose need not be shown to its ends.
		line = line.Intersect(image.Rect(box.Min.X-30*u, box.Min.Y-2*u, box.Max.X+30*u, box.Max.Y+2*u))
	}
	frame := image.Rect(line.Min.X-20*u, line.Min.Y-5*u, line.Max.X+2*u, line.Max.Y+u)
	if line.Dx() < 6*u { // a checkbox has its label on the right
		frame.Max.X += 16 * u
	}
	line = line.Inset(-u / 4).Intersect(a.Rect)
	frame = uncut(b, frame.Intersect(b.Rect), 10*u)
	if marks := marksIn(b, frame); !marks.Empty() {
		return framed{change, line, marks.Inset(-u / 2).Intersect(frame).Union(line)}
	}
	return framed{change, line, line}
}

// uncut widens a frame, by up to so much, until its sides cut no word.
func uncut(img *image.RGBA, frame image.Rectangle, most int) image.Rectangle {
	const gap = 4
	limit := frame.Inset(-most).Intersect(img.Rect)
	for frame.Min.X-gap >= limit.Min.X && !marksIn(img, image.Rect(frame.Min.X-1, frame.Min.Y, frame.Min.X+gap, frame.Max.Y).Intersect(limit)).Empty() {
		frame.Min.X -= gap
	}
	for frame.Max.X+gap <= limit.Max.X && !marksIn(img, image.Rect(frame.Max.X-gap-1, frame.Min.Y, frame.Max.X, frame.Max.Y).Intersect(limit)).Empty() {
		frame.Max.X += gap
	}
	return frame
}

// marksIn returns the box around the letters, icons and corners in an area. A straight
// edge is none of those: it differs only from the pixel above it, or only from the one before it.
func marksIn(img *image.RGBA, area image.Rectangle) (marks image.Rectangle) {
	const faint = 24
	for y := area.Min.Y + 1; y < area.Max.Y; y++ {
		above, own := row(img, area, y-1), row(img, area, y)
		if bytes.Equal(above, own) {
			continue
		}
		for x := 1; x < area.Dx(); x++ {
			if c := pixel(own[4*x:]); c.Distance(pixel(above[4*x:])) > faint && c.Distance(pixel(own[4*x-4:])) > faint {
				marks = marks.Union(image.Rect(area.Min.X+x, y, area.Min.X+x+1, y+1))
			}
		}
	}
	return marks
}
