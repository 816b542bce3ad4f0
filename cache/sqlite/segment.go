package sqlite

import (
	"encoding/binary"
	"iter"
	"math/bits"
	"slices"
	"strings"
	"unicode/utf8"
)

// The index tells which images have a gram: a run of a few characters within a word. It is
// made of segments, each for a fixed number of images and never changed, so that deleting
// one leaves no trace of its texts. A segment is stored as shards, and a gram's hash picks
// the one shard that a search reads for it. All of this is part of the stored format.
const (
	segmentSize = 256 // so that an image's place in its segment is a byte
	shardCount  = 512

	// A gram has up to 4 letters, or 2 Chinese characters.
	gramRunes = 4
	gramBytes = 8
)

// gram is the hash of one: its shard, above 16 bits that tell it from the others there.
type gram uint32

func (g gram) shard() int { return int(g >> 16) }

// grams returns those of a word, with the offset at which each ends. They come in
// the order of their starts, and from each start the longest comes first.
func grams(word string) iter.Seq2[gram, int] {
	return func(yield func(gram, int) bool) {
		for start := range word {
			var packed uint64
			end := start
			for range gramRunes {
				_, size := utf8.DecodeRuneInString(word[end:])
				if end+size-start > gramBytes {
					break
				}
				for ; size > 0; size-- {
					packed, end = packed<<8|uint64(word[end]), end+1
				}
			}
			for ; end > start; packed, end = packed>>8, end-1 {
				whole := end == len(word) || utf8.RuneStart(word[end])
				if whole && !yield(hashGram(packed), end) {
					return
				}
			}
		}
	}
}

// hashGram is Fibonacci hashing, which takes the top bits of a product with 2⁶⁴ over the golden ratio.
func hashGram(packed uint64) gram {
	hash, _ := bits.Mul64(packed*0x9e3779b97f4a7c15, shardCount<<16)
	return gram(hash)
}

// places is a set of a segment's images, with a bit for each.
type places [segmentSize / 8]byte

func (p *places) add(place byte) { p[place/8] |= 1 << (place % 8) }

func (p *places) list() (list []byte) {
	for i, set := range p {
		for ; set != 0; set &= set - 1 {
			list = append(list, byte(8*i+bits.TrailingZeros8(set)))
		}
	}
	return list
}

// segment is one that is being made.
type segment map[gram]*places

func (s segment) add(place byte, content string) {
	for _, word := range slices.Compact(slices.Sorted(strings.FieldsSeq(content))) {
		for g := range grams(word) {
			having := s[g]
			if having == nil {
				having = new(places)
				s[g] = having
			}
			having.add(place)
		}
	}
}

// A shard has, for each gram: the low 16 bits of its hash; a length; and that many bytes, which
// are a list of places, or their bits where the list would be no shorter.
const listHeader = 3

func (s segment) shards() (shards [shardCount][]byte) {
	for g, having := range s {
		list := having.list()
		if len(list) >= len(having) {
			list = having[:]
		}
		shard := binary.BigEndian.AppendUint16(shards[g.shard()], uint16(g))
		shards[g.shard()] = append(append(shard, byte(len(list))), list...)
	}
	return shards
}

// placesIn returns the images that have a gram, from its shard.
func placesIn(shard []byte, g gram) (having places) {
	for len(shard) >= listHeader {
		end := min(listHeader+int(shard[listHeader-1]), len(shard))
		if binary.BigEndian.Uint16(shard) != uint16(g) {
			shard = shard[end:]
			continue
		}
		list := shard[listHeader:end]
		if len(list) == len(having) {
			return places(list)
		}
		for _, place := range list {
			having.add(place)
		}
		break
	}
	return having
}

// shardKey keeps the same shard of all segments together, since a search reads them together.
func shardKey(shard, segment int) int64 {
	return int64(shard)<<32 | int64(segment)
}
