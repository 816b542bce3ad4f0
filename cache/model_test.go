package cache_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/dsh-vision/dsh-vision/cache"
)

// modelImage is what the history should know of an image.
type modelImage struct {
	cache.Sighting
	servedAt      time.Time
	sighted, page bool
	contents      map[string]string // by topic
}

type model map[string]*modelImage

func (m model) image(id string) *modelImage {
	if m[id] == nil {
		m[id] = &modelImage{Sighting: cache.Sighting{ID: id}, contents: map[string]string{}}
	}
	return m[id]
}

func (m model) write(text cache.Text, content string) {
	image := m.image(text.ID)
	image.contents[text.Topic] = content
	if !image.sighted && text.Created.After(image.Seen) {
		image.Seen = text.Created.Local()
	}
}

func (m model) see(sighting cache.Sighting) {
	image := m.image(sighting.ID)
	image.sighted = true
	if sighting.Seen.After(image.Seen) {
		image.Seen = sighting.Seen
	}
	if sighting.Served != (cache.Served{}) && !sighting.Seen.Before(image.servedAt) {
		image.Served, image.servedAt = sighting.Served, sighting.Seen
	}
}

func (m model) search(query string) (found []cache.Sighting) {
	words := strings.Fields(strings.ToLower(query))
	for _, image := range m {
		content := strings.ToLower(strings.Join(slices.Collect(maps.Values(image.contents)), " "))
		lacks := slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(content, word) })
		hidden := image.page && !image.sighted && len(words) == 0
		if !lacks && !hidden && !image.Seen.IsZero() {
			found = append(found, image.Sighting)
		}
	}
	slices.SortFunc(found, func(a, b cache.Sighting) int { return cmp.Or(b.Seen.Compare(a.Seen), cmp.Compare(b.ID, a.ID)) })
	return found
}

// There are enough images for SQLite to have two segments, and to take them apart again.
func TestHistoryAgreesWithAModel(t *testing.T) {
	const images, rounds, stepsPerRound = 560, 8, 30
	eachStore(t, func(t *testing.T, open func() cache.Store) {
		ctx, random, want := t.Context(), rand.New(rand.NewPCG(3, 4)), model{}
		caches := []*cache.Cache{newCache(t, open(), quiet), newCache(t, open(), quiet)}
		letters := []rune("xXyzéÉЖ4:%报错𠮷  ")
		words := func(length int) string {
			runes := make([]rune, length)
			for i := range runes {
				runes[i] = letters[random.IntN(len(letters))]
			}
			return string(runes)
		}
		clock := 0
		write := func(c *cache.Cache, n int, topic string) {
			content := words(40)
			made := described(n, at(clock/3), content) // some share a time
			made.Topic = topic
			check(t, c.Replace(ctx, cache.Fence{}, made))
			want.write(made, content)
			clock++
		}
		for n := range images {
			write(caches[0], n, "")
		}

		for round := range rounds {
			c := caches[round%2]
			for range stepsPerRound {
				n := random.IntN(images + 20)
				id := imageID(n)
				switch random.IntN(6) {
				case 0:
					write(c, n, []string{"", "question"}[random.IntN(2)])
				case 1:
					must(c.Bury(ctx, id))
					must(c.DeleteTexts(ctx, func(text cache.Text) bool { return text.ID == id || slices.Contains(text.Pages(), id) }))
					must(c.Unlist(ctx, id))
					delete(want, id)
				case 2:
					link := cache.NewPageLink(imageID(images+100+clock), "digest", id)
					link.Created = at(clock / 3)
					check(t, c.Add(ctx, cache.Fence{}, link))
					want.write(link, "")
					want.image(id).page = true
					write(c, n, "")
				default:
					sighting := cache.Sighting{ID: id, Seen: at(random.IntN(clock / 2)), Served: cache.Served{Route: []string{"", "a", "b"}[random.IntN(3)]}}
					c.View(ctx).See(sighting)
					want.see(sighting)
				}
				// Whether a text or a sighting reaches the store first must not be left to the timer.
				must(c.History(ctx, cache.Query{Limit: 1}))
			}

			for length := range 8 {
				query := words(length)
				var got []cache.Sighting
				for _, record := range history(t, caches[random.IntN(2)], query, 60+random.IntN(200)) {
					got = append(got, record.Sighting)
				}
				if fmt.Sprint(got) != fmt.Sprint(want.search(query)) {
					t.Fatalf("round %d: %q finds\n%v, want\n%v", round, query, got, want.search(query))
				}
			}
		}
	})
}
