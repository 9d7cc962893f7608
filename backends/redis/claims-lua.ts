import { MAX_COPIES, MAX_HOLDERS } from '../claims.ts';
import { HOLDER_BYTES, ID_BYTES } from '../holders.ts';

/**
 * Each space has a table from fingerprint to owner, a table from passage to holders, a hash of records, and a hash for
 * each owner that has copies.
 */
export const CLAIMS_LUA = `
local function claimsOf(space) return openTable(prefix .. 'claims:{' .. space .. '}', HASHES) end
local function passagesOf(space) return openTable(prefix .. 'passages:{' .. space .. '}', HASHES) end
local function recordsOf(space) return prefix .. 'documents:{' .. space .. '}' end
local function copiesOf(space, owner) return prefix .. 'copies:{' .. space .. '}:' .. owner end

local function free(claims, owner, fingerprints)
  for _, fingerprint in ipairs(fingerprints) do
    local bucket = bucketOf(claims, fingerprint)
    if call('HGET', bucket, fingerprint) == owner then claims.size = claims.size - call('HDEL', bucket, fingerprint) end
  end
end

local function conflictOf(claims, owner, fingerprints)
  for i, fingerprint in ipairs(fingerprints) do
    local holder = call('HGET', bucketOf(claims, fingerprint), fingerprint)
    if holder and holder ~= owner then return holder, i - 1 end
  end
end

local function holdersOf(passages, key) return call('HGET', bucketOf(passages, key), key) or '' end

local function leave(passages, owner, key)
  local holders = holdersOf(passages, key)
  for at = 1, #holders, ${HOLDER_BYTES} do
    if holders:sub(at, at + ${ID_BYTES - 1}) == owner then
      local left = holders:sub(1, at - 1) .. holders:sub(at + ${HOLDER_BYTES})
      if left ~= '' then return insert(passages, key, left) end
      passages.size = passages.size - call('HDEL', bucketOf(passages, key), key)
      return
    end
  end
end

local function join(passages, owner, key, note)
  local holders, inRole = holdersOf(passages, key), 0
  for at = 1, #holders, ${HOLDER_BYTES} do
    if holders:sub(at, at + ${ID_BYTES - 1}) == owner then return end
    if holders:byte(at + ${ID_BYTES}) == note:byte(1) then inRole = inRole + 1 end
  end
  if inRole < ${MAX_HOLDERS} then insert(passages, key, holders .. owner .. note) end
end

function calls.claim()
  local space, owner, fingerprints, earlier = take(), take(), takeList(1), takeList(1)
  local granted, refused, copy = take(), take(), take()
  local joined, left = takeList(2), takeList(1)
  local claims, passages = claimsOf(space), passagesOf(space)
  free(claims, owner, earlier)
  for _, key in ipairs(left) do leave(passages, owner, key) end
  local holder, index = conflictOf(claims, owner, fingerprints)
  if not holder then
    for _, fingerprint in ipairs(fingerprints) do insert(claims, fingerprint, owner) end
    for i = 1, #joined, 2 do join(passages, owner, joined[i], joined[i + 1]) end
  elseif copy ~= '' then
    local copies = copiesOf(space, holder)
    if call('HLEN', copies) < ${MAX_COPIES} or call('HEXISTS', copies, owner) == 1 then call('HSET', copies, owner, copy) end
  end
  if granted ~= '' then call('HSET', recordsOf(space), owner, holder and refused or granted) end
  saveTable(claims)
  if #joined + #left > 0 then saveTable(passages) end
  return { holder, index }
end

function calls.unclaim()
  local claims, owner, fingerprints = claimsOf(take()), take(), takeList(1)
  free(claims, owner, fingerprints)
  saveTable(claims)
  return 1
end

function calls.owners()
  local claims, keys = claimsOf(take()), takeList(1)
  for i, key in ipairs(keys) do keys[i] = call('HGET', bucketOf(claims, key), key) or '' end
  return keys
end

function calls.record()
  return call('HGET', recordsOf(take()), take()) or ''
end

function calls.holders()
  local passages, keys = passagesOf(take()), takeList(1)
  for i, key in ipairs(keys) do keys[i] = holdersOf(passages, key) end
  return keys
end

function calls.copies()
  return call('HGETALL', copiesOf(take(), take()))
end

function calls.removeCopy()
  local copies, id, value = copiesOf(take(), take()), take(), take()
  return call('HGET', copies, id) == value and call('HDEL', copies, id) or 0
end

function calls.load()
  local kind, space, key, value = take(), take(), take(), take()
  if kind == 'record' then return call('HSET', recordsOf(space), key, value) end
  if kind == 'copy' then return call('HSET', copiesOf(space, key:sub(1, ${ID_BYTES})), key:sub(${ID_BYTES + 1}), value) end
  local t = kind == 'passage' and passagesOf(space) or claimsOf(space)
  insert(t, key, value)
  saveTable(t)
  return 1
end

function calls.setFormat()
  return call('HSET', prefix .. 'meta', 'format', take())
end

function calls.format()
  return tonumber(call('HGET', prefix .. 'meta', 'format'))
end
`;
