package cache

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

const defaultLimit = 50

// ErrBadCursor means that a Query's After is not the Next of a HistoryPage.
var ErrBadCursor = errors.New("that is not a place in the history; start again from the first page")

// Query asks for a page of the history.
type Query struct {
	// Words must all occur in an image's texts. Empty: every image.
	Words string
	// After is the Next of the page before. Empty: the first page.
	After string
	// Limit is the most records that the page may have. Zero: 50.
	Limit int
}

// Record is an image in the history. Until it has a sighting, Seen is when its newest text was made.
type Record struct {
	Sighting
	// Texts is all of the id's, oldest first.
	Texts []Text
}

// HistoryPage is a part of the history, newest first.
type HistoryPage struct {
	Records []Record
	// Next is safe in a URL. Empty: there are no more.
	Next string
}

// Cursor is a place in the history, which runs down by Seen and then by ID.
type Cursor struct {
	Seen int64 // in Unix microseconds
	ID   string
}

func (c Cursor) encode() string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%d %s", c.Seen, c.ID))
}

func decodeCursor(encoded string) (Cursor, error) {
	if encoded == "" {
		return Cursor{Seen: math.MaxInt64}, nil
	}
	decoded, decodeErr := base64.RawURLEncoding.DecodeString(encoded)
	digits, id, whole := strings.Cut(string(decoded), " ")
	seen, parseErr := strconv.ParseInt(digits, 10, 64)
	if decodeErr != nil || parseErr != nil || !whole || seen < 0 {
		return Cursor{}, ErrBadCursor
	}
	return Cursor{seen, id}, nil
}

// History returns a page of the images that match a query. Unlike the rest of the cache, it fails while the store does.
func (c *Cache) History(ctx context.Context, q Query) (HistoryPage, error) {
	after, err := decodeCursor(q.After)
	if err != nil {
		return HistoryPage{}, err
	}
	if err := c.saveSightings(ctx); err != nil {
		return HistoryPage{}, err
	}
	c.behind.schedule() // so that the index of a migrated store is begun before the first search
	if q.Limit <= 0 {
		q.Limit = defaultLimit
	}

	var page HistoryPage
	words := splitWords(q.Words)
	err = c.store.History(ctx, words, after, func(record Record) bool {
		switch {
		case !record.matches(words):
		case len(page.Records) < q.Limit:
			page.Records = append(page.Records, record)
		default:
			last := page.Records[q.Limit-1]
			page.Next = Cursor{last.Seen.UnixMicro(), last.ID}.encode()
		}
		return page.Next == ""
	})
	if err != nil {
		return HistoryPage{}, err
	}
	return page, nil
}

// Unlist removes images from the history, and reports whether any was in it.
// Bury them first, or a sighting that another process holds brings them back.
func (c *Cache) Unlist(ctx context.Context, ids ...string) (found bool, err error) {
	c.sightings.saving.Lock()
	defer c.sightings.saving.Unlock()
	unsaved := c.sightings.drop(func(id string) bool { return slices.Contains(ids, id) })
	listed, err := c.store.Unlist(ctx, ids...)
	return unsaved || listed, err
}

// Listing is what an image's texts put into the history. A store works it out when they change.
type Listing struct {
	// Created is the newest text's time in Unix microseconds, or 0 if none has one, as links do not.
	Created int64
	// Links has one for each page that the texts name. The first release stored none.
	Links []Text
}

// ListingOf returns the listing for some texts of one image.
func ListingOf(texts ...Text) (listing Listing) {
	for _, text := range texts {
		listing.Created = max(listing.Created, text.Created.UnixMicro())
		for _, page := range text.Pages() {
			listing.Links = append(listing.Links, NewPageLink(text.ID, text.Digest, page))
		}
	}
	return listing
}

// Kept originals are in OriginalsBucket. Their names begin with OriginalsPrefix, and go on with ID/OWNER.
const (
	OriginalsBucket = "originals"
	OriginalsPrefix = OriginalsBucket + "/"
)

// PlaceOfOriginal is where an image goes of which a store of format 1 has only the original.
// Its one known time is the expiry, which by default is 30 days after the last use.
func PlaceOfOriginal(original BlobInfo) Cursor {
	id, _, _ := strings.Cut(strings.TrimPrefix(original.Name, OriginalsPrefix), "/")
	return Cursor{min(original.Expires.Add(-30*24*time.Hour).UnixMicro(), time.Now().UnixMicro()), id}
}
