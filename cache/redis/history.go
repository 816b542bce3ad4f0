package redis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	client "github.com/redis/go-redis/v9"

	"github.com/dsh-vision/dsh-vision/cache"
)

// recordsPerRead is small enough that a first page reads little more than it shows.
const recordsPerRead = 200

// sortable writes Unix microseconds so that the order of the strings is that of the times.
func sortable(micros int64) string {
	return fmt.Sprintf("%019d", micros)
}

// See implements cache.Store.
func (s *Store) See(ctx context.Context, sightings ...cache.FencedSighting) error {
	pipe := s.redis.Pipeline()
	for _, sighting := range sightings {
		seen, servedAt := sighting.Times()
		served, _ := json.Marshal(sighting.Served) // its fields are all plain
		eval(ctx, pipe, see, sighting.Fence(), historyKey, sighting.ID, sortable(seen), sortable(servedAt), served)
	}
	_, err := pipe.Exec(ctx)
	return err
}

// Unlist implements cache.Store.
func (s *Store) Unlist(ctx context.Context, ids ...string) (found bool, err error) {
	for _, id := range ids {
		removed, err := s.run(ctx, unlist, cache.Fence{}, historyKey, id)
		if err != nil {
			return false, err
		}
		found = found || removed == 1
	}
	return found, nil
}

// Index implements cache.Store. There is no index: a search reads every text.
func (s *Store) Index(context.Context) (more bool, err error) {
	return false, nil
}

// History implements cache.Store.
func (s *Store) History(ctx context.Context, words []cache.Word, after cache.Cursor, yield func(cache.Record) bool) error {
	if err := s.listFormat1(ctx); err != nil {
		return err
	}
	for last := sortable(after.Seen) + " " + after.ID; ; {
		members, err := s.redis.ZRangeArgs(ctx, client.ZRangeArgs{Key: historyKey, Start: "(" + last, Stop: "-", ByLex: true, Rev: true, Count: recordsPerRead}).Result()
		if err != nil || len(members) == 0 {
			return err
		}
		records, err := s.records(ctx, members, len(words) > 0)
		if err != nil {
			return err
		}
		for _, record := range records {
			if !yield(record) {
				return nil
			}
		}
		last = members[len(members)-1]
	}
}

// records reads some members of the history. Only withPages has it return the pages that have no sighting.
func (s *Store) records(ctx context.Context, members []string, withPages bool) (records []cache.Record, err error) {
	pipe := s.redis.Pipeline()
	for _, member := range members {
		_, id, _ := strings.Cut(member, " ")
		pipe.HVals(ctx, textsPrefix+id)
		pipe.HMGet(ctx, servedKey, id)
		pipe.SIsMember(ctx, pagesKey, id)
	}
	replies, err := pipe.Exec(ctx)
	if err != nil {
		return nil, err
	}
	for i, member := range members {
		served, sighted := replies[3*i+1].(*client.SliceCmd).Val()[0].(string)
		if replies[3*i+2].(*client.BoolCmd).Val() && !sighted && !withPages {
			continue
		}
		digits, id, _ := strings.Cut(member, " ")
		seen, parseErr := strconv.ParseInt(digits, 10, 64)
		texts, err := decodeTexts(replies[3*i].(*client.StringSliceCmd))
		record := cache.Record{Sighting: cache.Sighting{ID: id, Seen: time.UnixMicro(seen)}, Texts: texts}
		if sighted {
			_, encoded, _ := strings.Cut(served, " ")
			err = errors.Join(err, json.Unmarshal([]byte(encoded), &record.Served))
		}
		if err := errors.Join(parseErr, err); err != nil {
			return nil, err
		}
		records = append(records, record)
	}
	return records, nil
}

// listingArgs is what the scripts' function list takes. A link is its page, its slot and its JSON.
func listingArgs(id string, listing cache.Listing) []any {
	links := [][]string{}
	for _, link := range listing.Links {
		encoded, _ := json.Marshal(link) // its fields are all plain
		links = append(links, []string{link.Topic, link.Slot(), string(encoded)})
	}
	encoded, _ := json.Marshal(links)
	return []any{id, sortable(listing.Created), encoded}
}
