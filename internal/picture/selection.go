package picture

import (
	"bytes"
	"image"
	"math"
	"slices"
	"time"
)

// selection keeps a few frames of an animation as it plays: the first, the last,
// and between them those that differ most from the others and are on show longest.
type selection struct {
	most  int
	kept  []*snapshot
	spare []byte // the memory of the last one dropped
}

type snapshot struct {
	img      *image.RGBA
	duration time.Duration
	apart    map[*snapshot]int // the pixels that differ from each of the others
}

// add takes a copy of canvas.
func (s *selection) add(canvas *image.RGBA, duration time.Duration) {
	const shortest = 20 * time.Millisecond
	next := &snapshot{duration: max(duration, shortest), apart: map[*snapshot]int{}}
	next.img = &image.RGBA{Pix: append(s.spare[:0], canvas.Pix...), Stride: canvas.Stride, Rect: canvas.Rect}
	s.spare = nil
	for _, earlier := range s.kept {
		next.apart[earlier] = difference(earlier.img, canvas)
		earlier.apart[next] = next.apart[earlier]
	}
	s.kept = append(s.kept, next)
	if previous := len(s.kept) - 2; previous >= 0 && next.apart[s.kept[previous]] == 0 {
		next.duration += s.kept[previous].duration
		s.drop(previous)
	}
	for len(s.kept) > 2 {
		least, worth := s.leastTelling()
		if worth > 0 && len(s.kept) <= s.most {
			return
		}
		s.drop(least)
	}
}

func (s *selection) leastTelling() (index int, worth float64) {
	worth = math.Inf(1)
	for i := 1; i < len(s.kept)-1; i++ {
		for _, other := range s.kept {
			pixels, ok := s.kept[i].apart[other]
			// The root lets a small message that stays outweigh a large movement that passes.
			if w := math.Sqrt(float64(pixels)) * s.kept[i].duration.Seconds(); ok && w <= worth {
				index, worth = i, w
			}
		}
	}
	return index, worth
}

func (s *selection) drop(index int) {
	dropped := s.kept[index]
	s.spare = dropped.img.Pix
	s.kept = slices.Delete(s.kept, index, index+1)
	for _, other := range s.kept {
		delete(other.apart, dropped)
	}
}

func (s *selection) pictures() (all []image.Image) {
	for _, kept := range s.kept {
		all = append(all, kept.img)
	}
	return all
}

// difference counts the pixels that differ by more than lossy coding explains.
func difference(a, b *image.RGBA) (count int) {
	const noise, block = 24, 256
	if a.Rect != b.Rect {
		return len(a.Pix) / 4
	}
	for start := 0; start < len(a.Pix); start += block {
		end := min(start+block, len(a.Pix))
		if bytes.Equal(a.Pix[start:end], b.Pix[start:end]) {
			continue
		}
		for at := start; at < end; at += 4 {
			if differs(a.Pix[at:], b.Pix[at:], noise) {
				count++
			}
		}
	}
	return count
}
