package redis

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	client "github.com/redis/go-redis/v9"

	"github.com/dsh-vision/dsh-vision/cache"
)

// drainTime is how long after the migration a server of format 1 may still add texts, on connections that it had.
const drainTime = time.Hour

// checkFormat runs on each connection, since the server may come up, or be
// replaced, long after this process has started.
func checkFormat(ctx context.Context, conn *client.Conn) error {
	found, err := conn.Get(ctx, formatKey).Int()
	if errors.Is(err, client.Nil) || err == nil && found < format {
		found, err = eval(ctx, conn, raiseFormat, cache.Fence{}, formatKey, format, migratedKey).Int()
	}
	if found > format {
		return fmt.Errorf("format %d: %w", found, cache.ErrNewerFormat)
	}
	return err
}

// listFormat1 puts into the history what servers of format 1 have stored. It can be cut short or run
// twice at once, and it looks again on each call until those servers have had their time to drain.
func (s *Store) listFormat1(ctx context.Context) error {
	migrated, err := s.redis.Get(ctx, migratedKey).Int64()
	if errors.Is(err, client.Nil) {
		return nil
	}
	if err != nil {
		return err
	}
	drained := time.Since(time.UnixMicro(migrated)) > drainTime
	if err := s.listOldTexts(ctx); err != nil {
		return err
	}
	if err := s.listOldOriginals(ctx); err != nil || !drained {
		return err
	}
	return s.redis.Unlink(ctx, migratedKey, migratedIDsKey).Err()
}

func (s *Store) listOldTexts(ctx context.Context) error {
	keys, err := s.keys(ctx, textsPrefix)
	if err != nil {
		return err
	}
	for keys := range slices.Chunk(keys, batch) {
		unlisted, err := s.unlisted(ctx, keys)
		if err != nil {
			return err
		}
		pipe := s.redis.Pipeline()
		err = s.eachImage(ctx, unlisted, func(texts []cache.Text) {
			id := texts[0].ID
			eval(ctx, pipe, listTexts, cache.Fence{}, textsPrefix+id, append(listingArgs(id, cache.ListingOf(texts...)), len(texts))...)
		})
		if err != nil {
			return err
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}

// unlisted returns those keys of texts that no earlier call has listed.
func (s *Store) unlisted(ctx context.Context, keys []string) (unlisted []string, err error) {
	ids := make([]any, len(keys))
	for i, key := range keys {
		ids[i] = strings.TrimPrefix(key, textsPrefix)
	}
	done, err := s.redis.SMIsMember(ctx, migratedIDsKey, ids...).Result()
	for i := range done {
		if !done[i] {
			unlisted = append(unlisted, keys[i])
		}
	}
	return unlisted, err
}

func (s *Store) listOldOriginals(ctx context.Context) error {
	originals, err := s.Blobs(ctx, cache.OriginalsPrefix)
	if err != nil {
		return err
	}
	for originals := range slices.Chunk(originals, batch) {
		pipe := s.redis.Pipeline()
		for _, original := range originals {
			place := cache.PlaceOfOriginal(original)
			eval(ctx, pipe, listOriginal, cache.Fence{}, blobPrefix+original.Name, place.ID, sortable(place.Seen))
		}
		if _, err := pipe.Exec(ctx); err != nil {
			return err
		}
	}
	return nil
}
