package redis

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	client "github.com/redis/go-redis/v9"

	"github.com/dsh-vision/dsh-vision/cache"
)

var _ cache.Store = (*Store)(nil)

// batch is how many keys go into one command.
const batch = 1000

// Texts implements cache.Store.
func (s *Store) Texts(ctx context.Context, id string) ([]cache.Text, error) {
	return decodeTexts(s.redis.HVals(ctx, textsPrefix+id))
}

func decodeTexts(reply *client.StringSliceCmd) ([]cache.Text, error) {
	values, err := reply.Result()
	if err != nil || len(values) == 0 {
		return nil, err
	}
	texts := make([]cache.Text, len(values))
	for _, value := range values {
		position, encoded, _ := strings.Cut(value, " ")
		order, err := strconv.Atoi(position)
		if err != nil || order < 0 || order >= len(texts) || json.Unmarshal([]byte(encoded), &texts[order]) != nil {
			return nil, fmt.Errorf("%s is damaged; delete that key", reply.Args()[1])
		}
	}
	return texts, nil
}

// FindTexts implements cache.Store.
func (s *Store) FindTexts(ctx context.Context, match func(cache.Text) bool) ([]cache.Text, error) {
	keys, err := s.keys(ctx, textsPrefix)
	if err != nil {
		return nil, err
	}
	var found []cache.Text
	err = s.eachImage(ctx, keys, func(texts []cache.Text) {
		found = append(found, slices.DeleteFunc(texts, func(text cache.Text) bool { return !match(text) })...)
	})
	return found, err
}

// eachImage calls visit with the texts of each key that still has some.
func (s *Store) eachImage(ctx context.Context, keys []string, visit func([]cache.Text)) error {
	for keys := range slices.Chunk(keys, batch) {
		pipe := s.redis.Pipeline()
		for _, key := range keys {
			pipe.HVals(ctx, key)
		}
		replies, _ := pipe.Exec(ctx) // each reply has its error
		for _, reply := range replies {
			texts, err := decodeTexts(reply.(*client.StringSliceCmd))
			if err != nil {
				return err
			}
			if len(texts) > 0 {
				visit(texts)
			}
		}
	}
	return nil
}

// Add implements cache.Store.
func (s *Store) Add(ctx context.Context, fence cache.Fence, text cache.Text, replace bool) error {
	encoded, _ := json.Marshal(text) // its fields are all plain
	replaced := ""
	if replace {
		replaced = text.TopicSlots()
	}
	args := append([]any{text.Slot(), encoded, text.Topic, replaced}, listingArgs(text.ID, cache.ListingOf(text))...)
	_, err := s.run(ctx, addText, fence, textsPrefix+text.ID, args...)
	return err
}

// DeleteTexts implements cache.Store.
func (s *Store) DeleteTexts(ctx context.Context, texts ...cache.Text) error {
	for _, text := range texts {
		if _, err := s.run(ctx, deleteText, cache.Fence{}, textsPrefix+text.ID, text.Slot()); err != nil {
			return err
		}
	}
	return nil
}

// CountTexts implements cache.Store.
func (s *Store) CountTexts(ctx context.Context) (int, error) {
	keys, err := s.keys(ctx, textsPrefix)
	return len(keys), err
}

// Generation implements cache.Store.
func (s *Store) Generation(ctx context.Context) (int64, error) {
	generation, err := s.redis.Get(ctx, generationKey).Int64()
	if errors.Is(err, client.Nil) { // the store is new, or was flushed
		return s.run(ctx, nextGeneration, cache.Fence{}, generationKey)
	}
	return generation, err
}

// Claim implements cache.Store.
func (s *Store) Claim(ctx context.Context, fence cache.Fence, name, holder string, lease time.Duration) (bool, error) {
	taken, err := s.run(ctx, claim, fence, claimPrefix+name, holder, lease.Milliseconds())
	return taken == 1, err
}

// Release implements cache.Store.
func (s *Store) Release(ctx context.Context, name, holder string) error {
	_, err := s.run(ctx, release, cache.Fence{}, claimPrefix+name, holder)
	return err
}

// Bury implements cache.Store.
func (s *Store) Bury(ctx context.Context, ids ...string) (claimed bool, err error) {
	for _, id := range ids {
		if _, err := s.run(ctx, bury, cache.Fence{}, blobPrefix+cache.Tombstone(id), cache.TombstoneLife.Milliseconds()); err != nil {
			return false, err
		}
	}
	claims, err := s.keys(ctx, claimPrefix)
	if err != nil {
		return false, err
	}
	claims = slices.DeleteFunc(claims, func(key string) bool {
		return !slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(key, claimPrefix+id) })
	})
	return len(claims) > 0, s.remove(ctx, claims)
}

// Clear implements cache.Store.
func (s *Store) Clear(ctx context.Context) error {
	if _, err := s.Bury(ctx, cache.EveryImage); err != nil {
		return err
	}
	keys, err := s.keys(ctx, keyPrefix)
	if err != nil {
		return err
	}
	kept := []string{formatKey, migratedKey, generationKey, blobPrefix + cache.Tombstone(cache.EveryImage)}
	return s.remove(ctx, slices.DeleteFunc(keys, func(key string) bool { return slices.Contains(kept, key) }))
}

// Purge implements cache.Store. Only the server can reach its files, and a hosted one may refuse to be asked.
func (s *Store) Purge(ctx context.Context) (remains string, err error) {
	appends := strings.Contains(s.redis.Info(ctx, "persistence").Val(), "aof_enabled:1")
	if appends && s.redis.BgRewriteAOF(ctx).Err() == nil {
		return "Redis is rewriting its append-only file. A copy remains in any snapshot or backup of it.", nil
	}
	return "A copy remains in Redis's own files and backups until they are next written; BGREWRITEAOF and BGSAVE do that.", nil
}

// PutBlob implements cache.Store.
func (s *Store) PutBlob(ctx context.Context, fence cache.Fence, info cache.BlobInfo, data []byte) error {
	_, err := s.run(ctx, putBlob, fence, blobPrefix+info.Name, info.Meta, data, info.Expires.UnixMilli())
	return err
}

// Blob implements cache.Store.
func (s *Store) Blob(ctx context.Context, name string) ([]byte, error) {
	data, err := s.redis.HGet(ctx, blobPrefix+name, "data").Bytes()
	if errors.Is(err, client.Nil) {
		return nil, cache.ErrNotFound
	}
	return data, err
}

// StatBlob implements cache.Store.
func (s *Store) StatBlob(ctx context.Context, name string) (cache.BlobInfo, error) {
	return cache.FirstBlob(s.stat(ctx, []string{blobPrefix + name}))
}

// ExtendBlob implements cache.Store.
func (s *Store) ExtendBlob(ctx context.Context, name string, expires time.Time) error {
	return s.redis.PExpireAt(ctx, blobPrefix+name, expires).Err()
}

// Blobs implements cache.Store.
func (s *Store) Blobs(ctx context.Context, prefix string) ([]cache.BlobInfo, error) {
	keys, err := s.keys(ctx, blobPrefix+prefix)
	if err != nil {
		return nil, err
	}
	return s.stat(ctx, keys)
}

// DeleteBlobs implements cache.Store.
func (s *Store) DeleteBlobs(ctx context.Context, names ...string) error {
	keys := make([]string, len(names))
	for i, name := range names {
		keys[i] = blobPrefix + name
	}
	return s.remove(ctx, keys)
}

// Sweep implements cache.Store. The server frees expired keys by itself.
func (s *Store) Sweep(context.Context) error {
	return nil
}

func (s *Store) stat(ctx context.Context, keys []string) ([]cache.BlobInfo, error) {
	var blobs []cache.BlobInfo
	for keys := range slices.Chunk(keys, batch) {
		// Redis refuses a transaction at maxmemory, even one that only reads.
		pipe := s.redis.Pipeline()
		for _, key := range keys {
			pipe.HMGet(ctx, key, "meta")
			pipe.HStrLen(ctx, key, "data")
			pipe.PExpireTime(ctx, key)
		}
		replies, err := pipe.Exec(ctx)
		if err != nil {
			return nil, err
		}
		for i, key := range keys {
			if meta, exists := replies[3*i].(*client.SliceCmd).Val()[0].(string); exists {
				blobs = append(blobs, cache.BlobInfo{
					Name:    strings.TrimPrefix(key, blobPrefix),
					Meta:    meta,
					Size:    replies[3*i+1].(*client.IntCmd).Val(),
					Expires: time.UnixMilli(replies[3*i+2].(*client.DurationCmd).Val().Milliseconds()),
				})
			}
		}
	}
	return blobs, nil
}

func (s *Store) remove(ctx context.Context, keys []string) error {
	for keys := range slices.Chunk(keys, batch) {
		if err := s.redis.Unlink(ctx, keys...).Err(); err != nil {
			return err
		}
	}
	_, err := s.run(ctx, nextGeneration, cache.Fence{}, generationKey)
	return err
}

var literally = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (s *Store) keys(ctx context.Context, prefix string) ([]string, error) {
	scan := s.redis.Scan(ctx, 0, literally.Replace(prefix)+"*", 10*batch).Iterator()
	keys := slices.Compact(slices.Sorted(scan.Vals(ctx))) // a scan may repeat a key
	return keys, scan.Err()
}
