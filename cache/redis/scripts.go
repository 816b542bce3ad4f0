package redis

import (
	"context"
	"time"

	client "github.com/redis/go-redis/v9"

	"github.com/dsh-vision/dsh-vision/cache"
)

// prelude begins every script. It reads what run passes, and returns -1 if the fence is broken.
const prelude = `
	local key, generation, now, began = KEYS[1], KEYS[2], ARGV[1], tonumber(ARGV[2])
	local args = {unpack(ARGV, 3)}
	for i = 3, #KEYS do
		if tonumber(redis.call('HGET', KEYS[i], 'meta') or 0) > began then return -1 end
	end

	local function nextGeneration()
		if tonumber(redis.call('GET', generation) or 0) < tonumber(now) then redis.call('SET', generation, now) end
		return redis.call('INCR', generation)
	end

	-- removeTexts deletes the slots that match, and closes the gaps in the others' order.
	local function removeTexts(matches)
		local fields, kept = redis.call('HGETALL', key), {}
		for i = 1, #fields, 2 do
			local order, json = string.match(fields[i + 1], '^(%d+) (.*)$')
			if not matches(fields[i]) then table.insert(kept, {slot = fields[i], order = tonumber(order), json = json}) end
		end
		table.sort(kept, function(a, b) return a.order < b.order end)
		redis.call('DEL', key)
		for i, text in ipairs(kept) do redis.call('HSET', key, text.slot, (i - 1) .. ' ' .. text.json) end
	end
`

// history follows prelude in the scripts that change the history.
const history = `
	local historyKey, seenKey, servedKey, pagesKey = '` + historyKey + `', '` + seenKey + `', '` + servedKey + `', '` + pagesKey + `'

	-- raise moves an image up to a time, and never down.
	local function raise(id, time)
		local seen = redis.call('HGET', seenKey, id)
		if seen and seen >= time then return end
		if seen then redis.call('ZREM', historyKey, seen .. ' ' .. id) end
		redis.call('HSET', seenKey, id, time)
		redis.call('ZADD', historyKey, 0, time .. ' ' .. id)
	end

	-- list applies a cache.Listing to the image whose texts are at key.
	local function list(id, created, links)
		if tonumber(created) == 0 and redis.call('HEXISTS', seenKey, id) == 0 then created = string.rep('0', #created - #now) .. now end
		if redis.call('HEXISTS', servedKey, id) == 0 then raise(id, created) end
		for _, link in ipairs(cjson.decode(links)) do
			local page, slot, json = unpack(link)
			redis.call('SADD', pagesKey, page)
			redis.call('HSETNX', key, slot, redis.call('HLEN', key) .. ' ' .. json)
		end
	end
`

// evenIfFull lets a script run at maxmemory, when deleting is the way out.
const evenIfFull = "#!lua flags=allow-oom\n"

var (
	addText = client.NewScript(prelude + history + `
		local slot, json, topic, replaced = unpack(args)
		if topic == '' and redis.call('EXISTS', key) == 1 then nextGeneration() end
		if replaced ~= '' then removeTexts(function(other) return other:sub(1, #replaced) == replaced end) end
		if redis.call('HSETNX', key, slot, redis.call('HLEN', key) .. ' ' .. json) == 1 then list(unpack(args, 5)) end
		return 0`)

	see = client.NewScript(prelude + history + `
		local id, seen, servedAt, served = unpack(args)
		raise(id, seen)
		local earlier = redis.call('HGET', servedKey, id)
		if earlier and earlier:sub(1, #servedAt) > servedAt then return 0 end
		return redis.call('HSET', servedKey, id, servedAt .. ' ' .. served)`)

	unlist = client.NewScript(evenIfFull + prelude + history + `
		local id = args[1]
		redis.call('ZREM', historyKey, (redis.call('HGET', seenKey, id) or '') .. ' ' .. id)
		redis.call('HDEL', servedKey, id)
		redis.call('SREM', '` + migratedIDsKey + `', id)
		return math.max(redis.call('SREM', pagesKey, id), redis.call('HDEL', seenKey, id))`)

	// A store with a generation has been used, even if a flush took its format.
	raiseFormat = client.NewScript(evenIfFull + prelude + `
		local format, migratedKey = tonumber(args[1]), args[2]
		local found = tonumber(redis.call('GET', key) or 0)
		if found >= format then return found end
		if found > 0 or redis.call('EXISTS', generation) == 1 then redis.call('SET', migratedKey, now) end
		redis.call('SET', key, format)
		return format`)

	// The next two do nothing for an image that has changed, or been forgotten, since it was read.
	listTexts = client.NewScript(prelude + history + `
		if redis.call('HLEN', key) ~= tonumber(args[4]) then return 0 end
		list(unpack(args))
		return redis.call('SADD', '` + migratedIDsKey + `', args[1])`)

	listOriginal = client.NewScript(prelude + history + `
		if redis.call('EXISTS', key) == 1 and redis.call('HEXISTS', seenKey, args[1]) == 0 then raise(unpack(args)) end
		return 0`)

	deleteText = client.NewScript(evenIfFull + prelude + `
		removeTexts(function(slot) return slot == args[1] end)
		return nextGeneration()`)

	nextGeneration = client.NewScript(evenIfFull + prelude + `return nextGeneration()`)

	bury = client.NewScript(evenIfFull + prelude + `
		nextGeneration()
		redis.call('HSET', key, 'meta', redis.call('GET', generation))
		return redis.call('PEXPIRE', key, args[1])`)

	claim = client.NewScript(prelude + `
		local holder, lease = unpack(args)
		local current = redis.call('GET', key)
		if current and current ~= holder and redis.call('PTTL', key) <= tonumber(lease) then return 0 end
		redis.call('SET', key, holder, 'PX', lease)
		return 1`)

	release = client.NewScript(prelude + `
		if redis.call('GET', key) ~= args[1] then return 0 end
		return redis.call('DEL', key)`)

	putBlob = client.NewScript(prelude + `
		local meta, data, expires = unpack(args)
		redis.call('HSET', key, 'meta', meta, 'data', data)
		return redis.call('PEXPIREAT', key, expires)`)
)

// eval sends a script for a key, through a client, a connection or a pipeline.
func eval(ctx context.Context, through client.Scripter, script *client.Script, fence cache.Fence, key string, args ...any) *client.Cmd {
	keys := []string{key, generationKey}
	for _, name := range fence.Tombstones() {
		keys = append(keys, blobPrefix+name)
	}
	return script.Eval(ctx, through, keys, append([]any{time.Now().UnixMicro(), fence.Generation}, args...)...)
}

// run runs a script on a key, unless the fence is broken.
func (s *Store) run(ctx context.Context, script *client.Script, fence cache.Fence, key string, args ...any) (int64, error) {
	result, err := eval(ctx, s.redis, script, fence, key, args...).Int64()
	if result == -1 {
		return 0, cache.ErrForgotten
	}
	return result, err
}
