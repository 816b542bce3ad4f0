package diff

import (
	"image"
	"slices"

	"github.com/dsh-vision/dsh-vision/internal/measure"
)

const (
	// rounding is what any lossy format may do to a flat colour.
	rounding = 4
	// loudestNoise is the most that is ever put down to noise.
	loudestNoise = 64
	// mostSampled is how many cells are enough to judge a pair by.
	mostSampled = 2000
)

// difference is how a cell differs, in the ways that noise hardly touches. Noise
// is fine-grained, adds up to nothing, and grows with the contrast around it.
type difference struct {
	// blurred is the largest difference in brightness over 3 by 3 pixels.
	blurred uint8
	// mean is the difference of the whole cell.
	mean shade
	// contrast is how much the first picture's brightness ranges there.
	contrast uint8
	// bothWays is true if some of it is brighter and some darker.
	bothWays bool
}

// shade is a difference in brightness, blue and red, as JPEG parts them.
type shade [3]int16

func (s shade) light() int { return abs(int(s[0])) }

func (s shade) hue() int { return max(abs(int(s[1])), abs(int(s[2]))) }

// exceeds reports whether a difference is more than a level of noise explains.
func (d difference) exceeds(noise int) bool {
	allowed := min(noise, rounding+noise/8+int(d.contrast)*noise/192)
	return int(d.blurred) > allowed+rounding/2 || d.mean.light() > rounding+allowed/3 || d.mean.hue() > 4*rounding+noise/2
}

// markChanges marks the cells that have changed, and returns the level of noise that it has allowed for.
func (g *grid) markChanges() (noise int) {
	noise = g.measureNoise()
	for i := range g.cells {
		c := &g.cells[i]
		if noise == 0 || c.peak <= rounding {
			c.changed = noise == 0 && c.peak > 0
			continue
		}
		c.difference = g.differenceAt(g.point(i), image.Point{})
		c.changed = c.exceeds(noise)
		if c.changed && g.resampled {
			c.difference = g.leastDifference(g.point(i))
			c.changed = c.exceeds(noise)
		}
	}
	for i := range g.cells {
		if c := &g.cells[i]; noise > 0 && c.peak > rounding && !c.changed {
			c.changed = g.isTinted(g.point(i))
		}
	}
	return noise
}

// isTinted finds a change of colour that one cell's noise could hide, and nine cells' could not.
func (g *grid) isTinted(at image.Point) bool {
	var mean shade
	for i := range g.within(image.Rect(-1, -1, 2, 2).Add(at)) {
		for channel := range mean {
			mean[channel] += g.cells[i].mean[channel]
		}
	}
	own := g.cells[g.index(at)].mean
	least := rounding + 1
	if g.resampled { // text is drawn heavier at one density than at another
		least += int(g.cells[g.index(at)].contrast) / 16
	}
	return min(mean.light()/9, own.light()) > least || min(mean.hue()/9, own.hue()) > least+1
}

// onlyRings reports whether a cell differs only because JPEG spreads a far stronger change through 16 by 16 pixels.
func (g *grid) onlyRings(at image.Point) bool {
	const ringing = 24
	own := g.cells[g.index(at)].peak
	for i := range g.within(image.Rect(0, 0, 2, 2).Add(at.Div(2).Mul(2)).Inset(-1)) {
		if g.cells[i].changed && g.cells[i].peak/3 > own {
			return !g.differenceAt(at, image.Point{}).exceeds(ringing)
		}
	}
	return false
}

// isJitter reports whether some cells differ only as Chromium's soft edges do from one painting to the next.
func (g *grid) isJitter(cells []image.Point, box image.Rectangle, pixels int) bool {
	const mostPixels, mostCells, loudest = 40, 4, 16
	// Two densities round the end of a line differently.
	if g.resampled && min(box.Dx(), box.Dy()) == 1 && measure.Size(box) < min(mostPixels, measure.Size(g.a.Rect)/100) {
		return true
	}
	if !g.lossy && pixels > mostPixels || g.lossy && len(cells) > mostCells {
		return false
	}
	return !slices.ContainsFunc(cells, func(at image.Point) bool {
		allowed := min(int(g.differenceAt(at, image.Point{}).contrast)/8, loudest)
		return int(g.cells[g.index(at)].peak) > max(allowed, 2) || g.lossy && g.cells[g.index(at)].peak > 2*rounding
	})
}

// leastDifference allows for a layout that each density has rounded to its own pixels.
func (g *grid) leastDifference(at image.Point) difference {
	least := g.differenceAt(at, image.Point{})
	for _, shift := range []image.Point{{0, -1}, {0, 1}, {-1, 0}, {1, 0}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}, {0, -2}, {0, 2}, {-1, -2}, {-1, 2}, {1, -2}, {1, 2}} {
		if !g.resampled || least.blurred <= rounding {
			break
		}
		if d := g.differenceAt(at, shift); d.blurred < least.blurred && measure.Size(g.area(at).Add(shift).Intersect(g.b.Rect)) > measure.Size(g.area(at))/2 {
			least = d
		}
	}
	return least
}

// measureNoise returns zero for pictures that were made in the same way.
func (g *grid) measureNoise() int {
	var differing []int
	sameDetail := 0
	for i, c := range g.cells {
		if c.peak > 0 {
			differing = append(differing, i)
		} else if g.hasDetail(g.point(i)) {
			sameDetail++
		}
	}
	var levels []int
	step, faint, mixed, strong := len(differing)/mostSampled+1, 0, 0, 0
	for n := 0; n < len(differing); n += step {
		d := g.leastDifference(g.point(differing[n]))
		if d.exceeds(loudestNoise) {
			strong += step
			continue
		}
		faint += step
		if d.bothWays {
			mixed += step
		}
		if d.contrast > loudestNoise {
			levels = append(levels, int(d.blurred))
		}
	}
	// A PNG may once have been a JPEG. Unlike that, a change of colour goes one way.
	const fewestNoisy = 16
	isNoisy := g.resampled || g.lossy && 2*faint > sameDetail && faint > fewestNoisy || 2*mixed > sameDetail && mixed > max(strong, fewestNoisy)
	if !isNoisy {
		return 0
	}
	// So few cells may all be the change itself.
	const fewestLevels = 30
	if len(levels) < fewestLevels {
		return 6 * rounding
	}
	slices.Sort(levels)
	return min(2*rounding+2*levels[len(levels)*4/5], loudestNoise)
}

// hasDetail looks at only one row and one column of a cell.
func (g *grid) hasDetail(at image.Point) bool {
	area := g.area(at)
	middle := row(g.a, area, area.Min.Y+area.Dy()/2)
	first := pixel(middle)
	return first != pixel(middle[len(middle)-4:]) || first != pixel(middle[len(middle)/8*4:]) || first != pixel(row(g.a, area, area.Min.Y))
}

// differenceAt compares a cell of the first picture with the second, a little way off.
func (g *grid) differenceAt(at, shift image.Point) difference {
	const side = cellSide + 2
	area := g.area(at)
	window := area.Inset(-1).Intersect(g.a.Rect).Intersect(g.b.Rect.Sub(shift))
	var lights [side][side]int
	var light, spread, blue, red int
	darkest, brightest := 0xff, 0
	for y := window.Min.Y; y < window.Max.Y; y++ {
		a, b := row(g.a, window, y), row(g.b, window.Add(shift), y+shift.Y)
		for x := window.Min.X; x < window.Max.X; x, a, b = x+1, a[4:], b[4:] {
			luma := (77*int(a[0]) + 150*int(a[1]) + 29*int(a[2])) >> 8
			darkest, brightest = min(darkest, luma), max(brightest, luma)
			dr, dg, db := int(b[0])-int(a[0]), int(b[1])-int(a[1]), int(b[2])-int(a[2])
			dy := (77*dr + 150*dg + 29*db) / 256
			// JPEG stores colour coarsely. Where that takes a channel out of range, the brightness moves too.
			clipped := 0
			if g.lossy && (min(a[0], a[1], a[2], b[0], b[1], b[2]) == 0 || max(a[0], a[1], a[2], b[0], b[1], b[2]) == 0xff) {
				clipped = min(max(abs(db-dy), abs(dr-dy))/2, 3*rounding)
			}
			lights[y-area.Min.Y+1][x-area.Min.X+1] = max(dy-clipped, min(dy+clipped, 0))
			if image.Pt(x, y).In(area) {
				light, spread, blue, red = light+dy, spread+abs(dy), blue+db-dy, red+dr-dy
			}
		}
	}
	blurred := 0
	for y := range area.Dy() {
		var columns [side]int
		for x := range columns {
			columns[x] = lights[y][x] + lights[y+1][x] + lights[y+2][x]
		}
		for x := range area.Dx() {
			blurred = max(blurred, abs(columns[x]+columns[x+1]+columns[x+2]))
		}
	}
	return difference{
		blurred: uint8(blurred / 9), mean: shade{int16(light / measure.Size(area)), int16(blue / 2 / measure.Size(area)), int16(red / 2 / measure.Size(area))},
		contrast: uint8(max(brightest-darkest, 0)), bothWays: 2*abs(light) < spread,
	}
}

func abs(n int) int { return max(n, -n) }
