// Package redis is the store that replicas share, on Redis or Valkey.
package redis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	client "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"

	"github.com/dsh-vision/dsh-vision/cache"
)

// Format 2. A change to these keys needs a new format number and a migration.
const (
	format = 2

	keyPrefix     = "dsh-vision:"
	formatKey     = keyPrefix + "format"
	generationKey = keyPrefix + "generation"
	textsPrefix   = keyPrefix + "texts:" // a hash from slot to "<order> <JSON>"
	claimPrefix   = keyPrefix + "claim:"
	blobPrefix    = keyPrefix + "blob:" // a hash of meta and data

	// Times in these have a fixed width.
	historyKey = keyPrefix + "history" // a sorted set of "<seen> <id>", in the order of the strings
	seenKey    = keyPrefix + "seen"    // a hash from id to its time there
	servedKey  = keyPrefix + "served"  // a hash from each id with a sighting to "<time> <JSON>"
	pagesKey   = keyPrefix + "pages"   // the set of the ids that are pages of documents

	// These two are there only until all that format 1 stored is in the history.
	migratedKey    = keyPrefix + "migrated"     // when the format was raised, in Unix microseconds
	migratedIDsKey = keyPrefix + "migrated-ids" // the set of the ids that are done
)

const (
	timeout = 2 * time.Second
	// cooldown keeps a dead server from costing every request the timeout.
	cooldown = 2 * time.Second
)

// Store implements cache.Store.
type Store struct {
	redis *client.Client
}

// silence stops go-redis from printing every failed dial; the cache logs an outage once.
var silence = sync.OnceFunc(logging.Disable)

// Open returns the store at a redis:// or rediss:// address. A server that is
// down is no error here, since requests can go on without it.
func Open(ctx context.Context, address, password string) (*Store, error) {
	options, err := client.ParseURL(address)
	if err != nil {
		// The parser's message would repeat the address, with any password in it.
		return nil, errors.New("store: the address must look like redis://host:6379/0")
	}
	silence()
	options.Password = cmp.Or(password, options.Password)
	options.DialTimeout = cmp.Or(options.DialTimeout, timeout)
	options.ReadTimeout = cmp.Or(options.ReadTimeout, timeout)
	options.MaxRetries, options.DialerRetries = -1, 1
	options.OnConnect = checkFormat

	s := &Store{client.NewClient(options)}
	s.redis.AddHook(&outage{})
	if err := s.redis.Ping(ctx).Err(); errors.Is(err, cache.ErrNewerFormat) || client.IsAuthError(err) {
		s.Close()
		return nil, fmt.Errorf("open the store at %s: %w", options.Addr, err)
	}
	return s, nil
}

// Close closes the store.
func (s *Store) Close() error {
	return s.redis.Close()
}

// outage is a client hook that fails at once while the server is known to be down.
type outage struct {
	mu    sync.Mutex
	cause error
	until time.Time
}

func (o *outage) DialHook(next client.DialHook) client.DialHook { return next }

func (o *outage) ProcessHook(next client.ProcessHook) client.ProcessHook {
	return func(ctx context.Context, command client.Cmder) error {
		return o.guard(ctx, func(ctx context.Context) error { return next(ctx, command) })
	}
}

func (o *outage) ProcessPipelineHook(next client.ProcessPipelineHook) client.ProcessPipelineHook {
	return func(ctx context.Context, commands []client.Cmder) error {
		return o.guard(ctx, func(ctx context.Context) error { return next(ctx, commands) })
	}
}

type trialKey struct{}

func (o *outage) guard(ctx context.Context, send func(context.Context) error) error {
	if ctx.Value(trialKey{}) != nil {
		return send(ctx) // the handshake of a command that was let through
	}
	o.mu.Lock()
	cause, skip := o.cause, time.Now().Before(o.until)
	if cause != nil && !skip {
		o.until = time.Now().Add(timeout + cooldown) // only this command finds out
	}
	o.mu.Unlock()
	if cause != nil && skip {
		return cause
	}

	err := send(context.WithValue(ctx, trialKey{}, true))
	o.mu.Lock()
	defer o.mu.Unlock()
	if _, answered := errors.AsType[client.Error](err); err == nil || answered {
		o.cause = nil
	} else if ctx.Err() == nil {
		o.cause, o.until = err, time.Now().Add(cooldown)
	}
	return err
}
