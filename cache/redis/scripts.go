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

// evenIfFull lets a script run at maxmemory, when deleting is the way out.
const evenIfFull = "#!lua flags=allow-oom\n"

var (
	addText = client.NewScript(prelude + `
		local slot, json, topic, replaced = unpack(args)
		if topic == '' and redis.call('EXISTS', key) == 1 then nextGeneration() end
		if replaced ~= '' then removeTexts(function(other) return other:sub(1, #replaced) == replaced end) end
		return redis.call('HSETNX', key, slot, redis.call('HLEN', key) .. ' ' .. json)`)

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

// run runs a script on a key, unless the fence is broken.
func (s *Store) run(ctx context.Context, script *client.Script, fence cache.Fence, key string, args ...any) (int64, error) {
	keys := []string{key, generationKey}
	for _, name := range fence.Tombstones() {
		keys = append(keys, blobPrefix+name)
	}
	result, err := script.Eval(ctx, s.redis, keys, append([]any{time.Now().UnixMicro(), fence.Generation}, args...)...).Int64()
	if result == -1 {
		return 0, cache.ErrForgotten
	}
	return result, err
}
