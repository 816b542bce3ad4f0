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

const (
	addText = `
		local order = redis.call('HLEN', KEYS[1])
		if redis.call('HSETNX', KEYS[1], ARGV[1], order .. ' ' .. ARGV[2]) == 1 and order > 0 and ARGV[3] == '' then
			redis.call('INCR', KEYS[2])
		end
		return 0`
	claim = `
		local holder = redis.call('GET', KEYS[1])
		if holder and holder ~= ARGV[1] then return 0 end
		redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
		return 1`
	release = `
		if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
		return 0`
)

// batch is how many keys go into one command.
const batch = 1000

// Texts implements cache.Store.
func (s *Store) Texts(ctx context.Context, id string) ([]cache.Text, error) {
	values, err := s.redis.HVals(ctx, textsPrefix+id).Result()
	if err != nil || len(values) == 0 {
		return nil, err
	}
	texts := make([]cache.Text, len(values))
	for _, value := range values {
		position, encoded, _ := strings.Cut(value, " ")
		order, err := strconv.Atoi(position)
		if err != nil || order < 0 || order >= len(texts) || json.Unmarshal([]byte(encoded), &texts[order]) != nil {
			return nil, fmt.Errorf("%s is damaged; delete that key", textsPrefix+id)
		}
	}
	return texts, nil
}

// Add implements cache.Store.
func (s *Store) Add(ctx context.Context, text cache.Text) error {
	encoded, err := json.Marshal(text)
	if err != nil {
		return err
	}
	return s.redis.Eval(ctx, addText, []string{textsPrefix + text.ID, generationKey}, text.Slot(), encoded, text.Topic).Err()
}

// Forget implements cache.Store.
func (s *Store) Forget(ctx context.Context, id string) error {
	if id != "" {
		return s.remove(ctx, []string{textsPrefix + id})
	}
	keys, err := s.keys(ctx, textsPrefix)
	if err != nil {
		return err
	}
	return s.remove(ctx, keys)
}

// CountTexts implements cache.Store.
func (s *Store) CountTexts(ctx context.Context) (int, error) {
	keys, err := s.keys(ctx, textsPrefix)
	return len(keys), err
}

// Generation implements cache.Store.
func (s *Store) Generation(ctx context.Context) (int64, error) {
	generation, err := s.redis.Get(ctx, generationKey).Int64()
	if errors.Is(err, client.Nil) {
		return 0, nil
	}
	return generation, err
}

// Claim implements cache.Store.
func (s *Store) Claim(ctx context.Context, name, holder string, lease time.Duration) (bool, error) {
	return s.redis.Eval(ctx, claim, []string{claimPrefix + name}, holder, lease.Milliseconds()).Bool()
}

// Release implements cache.Store.
func (s *Store) Release(ctx context.Context, name, holder string) error {
	return s.redis.Eval(ctx, release, []string{claimPrefix + name}, holder).Err()
}

// PutBlob implements cache.Store.
func (s *Store) PutBlob(ctx context.Context, info cache.BlobInfo, data []byte) error {
	_, err := s.redis.TxPipelined(ctx, func(tx client.Pipeliner) error {
		tx.HSet(ctx, blobPrefix+info.Name, "meta", info.Meta, "data", data)
		tx.PExpireAt(ctx, blobPrefix+info.Name, info.Expires)
		return nil
	})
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
	blobs, err := s.stat(ctx, []string{blobPrefix + name})
	if err != nil {
		return cache.BlobInfo{}, err
	}
	if len(blobs) == 0 {
		return cache.BlobInfo{}, cache.ErrNotFound
	}
	return blobs[0], nil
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
		replies, err := s.redis.TxPipelined(ctx, func(tx client.Pipeliner) error {
			for _, key := range keys {
				tx.HMGet(ctx, key, "meta")
				tx.HStrLen(ctx, key, "data")
				tx.PExpireTime(ctx, key)
			}
			return nil
		})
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
	_, err := s.redis.TxPipelined(ctx, func(tx client.Pipeliner) error {
		for keys := range slices.Chunk(keys, batch) {
			tx.Unlink(ctx, keys...)
		}
		tx.Incr(ctx, generationKey)
		return nil
	})
	return err
}

var literally = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

func (s *Store) keys(ctx context.Context, prefix string) ([]string, error) {
	scan := s.redis.Scan(ctx, 0, literally.Replace(prefix)+"*", 10*batch).Iterator()
	keys := slices.Compact(slices.Sorted(scan.Vals(ctx))) // a scan may repeat a key
	return keys, scan.Err()
}
