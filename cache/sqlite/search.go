package sqlite

import (
	"bytes"
	"database/sql"
	"fmt"
	"slices"

	"github.com/dsh-vision/dsh-vision/cache"
)

const (
	// maxGrams bounds the reads for a long query. Any of its grams may be left out, since they only narrow it.
	maxGrams = 24
	// With up to one candidate in this many, sorting them is quick. More are likely to be met early on a walk down the history.
	sparse = 64
)

// candidates is the indexed images that may match a search, by the number of their segment.
type candidates []places

// candidates returns the images that have the grams of each word, or the id that it begins.
func (t *transaction) candidates(words []cache.Word) candidates {
	count := 0
	for _, number := range t.segments() {
		count = number + 1
	}
	all := slices.Repeat(candidates{places(bytes.Repeat([]byte{0xff}, len(places{})))}, count)

	// A long word says more than a short one.
	words = slices.SortedStableFunc(slices.Values(words), func(a, b cache.Word) int { return len(b) - len(a) })
	words = words[:min(len(words), maxGrams)]
	for _, word := range words {
		named := t.named(word, count)
		for _, g := range gramsToRead(word, maxGrams/len(words)) {
			t.each(func(row *sql.Rows) error {
				var number int
				var shard sql.RawBytes
				if err := row.Scan(&number, &shard); err != nil {
					return err
				}
				having := placesIn(shard, g)
				for i := range having {
					all[number][i] &= having[i] | named[number][i]
				}
				return nil
			}, "SELECT key - ?1, lists FROM shards WHERE key >= ?1 AND key < ?2", shardKey(g.shard(), 0), shardKey(g.shard(), count))
		}
	}
	return all
}

// gramsToRead returns at most limit of the grams that narrow a search for a word, evenly spread over it.
func gramsToRead(word cache.Word, limit int) (chosen []gram) {
	var all []gram
	end := 0
	for g, at := range grams(string(word)) {
		if at > end { // or it is part of an earlier one
			all, end = append(all, g), at
		}
	}
	if len(all) <= limit {
		return all
	}
	for i := range limit {
		chosen = append(chosen, all[i*(len(all)-1)/max(limit-1, 1)])
	}
	return chosen
}

// named returns the images whose ids begin with a word.
func (t *transaction) named(word cache.Word, segments int) candidates {
	named, prefix := make(candidates, segments), word.IDPrefix()
	if prefix == "" {
		return named
	}
	for _, position := range column[int](t, "SELECT position FROM history WHERE id BETWEEN ? AND ? AND position < ?", prefix, prefix+lastRune, segments*segmentSize) {
		named[position/segmentSize].add(byte(position % segmentSize))
	}
	return named
}

// query returns the quicker of two queries for the candidates and the images outside the index, with its filter.
func (c candidates) query() (query string, filter any) {
	var positions []int
	for number := range c {
		for _, place := range c[number].list() {
			positions = append(positions, number*segmentSize+int(place))
		}
	}
	if len(positions) <= len(c)*segmentSize/sparse {
		list := []byte("[null")
		for _, position := range positions {
			list = fmt.Appendf(list, ",%d", position)
		}
		return fewImages, string(list) + "]"
	}
	flags := make([]byte, len(c)*segmentSize)
	for _, position := range positions {
		flags[position] = 1
	}
	return manyImages, flags
}
