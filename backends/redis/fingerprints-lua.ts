/**
 * Tables of 64-bit fingerprints, as signed decimals. Redis packs a small set of integers into 8 bytes each, and a
 * small hash nearly as well, but spends over 60 on each member of a large one. So a table is many small buckets, and
 * grows by linear hashing: whenever the mean load is passed, the next bucket in turn is split in two.
 *
 * A bucket holds at most about twice the mean, which keeps it under `set-max-intset-entries` (512) and
 * `hash-max-listpack-entries` (128 or more).
 */
export const FINGERPRINTS_LUA = `
local SETS = { meanLoad = 160, width = 1, read = 'SMEMBERS', add = 'SADD', remove = 'SREM' }
local HASHES = { meanLoad = 40, width = 2, read = 'HGETALL', add = 'HSET', remove = 'HDEL' }

local function openTable(key, kind)
  local stored = call('HMGET', key, 'size', 'buckets')
  local t = { key = key, stem = key .. ':', kind = kind, size = tonumber(stored[1]) or 0 }
  t.buckets, t.round = tonumber(stored[2]) or 1, 1
  while t.round * 2 <= t.buckets do t.round = t.round * 2 end
  return t
end

local function saveTable(t)
  call('HSET', t.key, 'size', t.size, 'buckets', t.buckets)
end

-- Lua's numbers are doubles, which hold the last 15 digits exactly.
local function hashOf(fingerprint)
  return math.abs(string.sub(fingerprint, -15))
end

local function bucketOf(t, fingerprint)
  local index = hashOf(fingerprint) % (2 * t.round)
  if index >= t.buckets then index = index - t.round end
  return string.format('%s%d', t.stem, index)
end

local function split(t)
  local kind, from, to = t.kind, t.stem .. (t.buckets - t.round), t.stem .. t.buckets
  local items, moved, names = call(kind.read, from), {}, {}
  for i = 1, #items, kind.width do
    if hashOf(items[i]) % (2 * t.round) == t.buckets then
      names[#names + 1] = items[i]
      for j = i, i + kind.width - 1 do moved[#moved + 1] = items[j] end
    end
  end
  -- Lua's stack holds 8,000 values, and a bucket of crafted fingerprints could hold more.
  for i = 1, #moved, 1000 do call(kind.add, to, unpack(moved, i, math.min(i + 999, #moved))) end
  for i = 1, #names, 1000 do call(kind.remove, from, unpack(names, i, math.min(i + 999, #names))) end
  t.buckets = t.buckets + 1
  if t.buckets == 2 * t.round then t.round = t.buckets end
end

local function insert(t, fingerprint, ...)
  if call(t.kind.add, bucketOf(t, fingerprint), fingerprint, ...) == 0 then return false end
  t.size = t.size + 1
  if t.size > t.buckets * t.kind.meanLoad then split(t) end
  return true
end
`;
