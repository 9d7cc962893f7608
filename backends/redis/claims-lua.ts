/**
 * Each space has a table from fingerprint to owner, a table from passage to holders, a hash of records, and a hash for
 * each owner that has copies. Each generation has its own: generations-lua.ts tells how they are read and written.
 */
import { MAX_COPIES, MAX_HOLDERS } from '../claims.ts';
import { HOLDER_BYTES, ID_BYTES } from '../holders.ts';

export const CLAIMS_LUA = `
local function free(space, owner, fingerprints)
  for _, fingerprint in ipairs(fingerprints) do
    if get(space, 'fingerprint', fingerprint) == owner then set(space, 'fingerprint', fingerprint, '') end
  end
end

local function conflictOf(space, owner, fingerprints)
  for i, fingerprint in ipairs(fingerprints) do
    local holder = get(space, 'fingerprint', fingerprint)
    if holder ~= '' and holder ~= owner then return holder, i - 1 end
  end
end

local function leave(space, owner, key)
  local holders = get(space, 'passage', key)
  for at = 1, #holders, ${HOLDER_BYTES} do
    if holders:sub(at, at + ${ID_BYTES - 1}) == owner then
      return set(space, 'passage', key, holders:sub(1, at - 1) .. holders:sub(at + ${HOLDER_BYTES}))
    end
  end
end

local function join(space, owner, key, note)
  local holders, inRole = get(space, 'passage', key), 0
  for at = 1, #holders, ${HOLDER_BYTES} do
    if holders:sub(at, at + ${ID_BYTES - 1}) == owner then return end
    if holders:byte(at + ${ID_BYTES}) == note:byte(1) then inRole = inRole + 1 end
  end
  if inRole < ${MAX_HOLDERS} then set(space, 'passage', key, holders .. owner .. note) end
end

local function file(space, holder, owner, copy)
  local copies = hashOfRow(space, space.generation, 'copy', holder .. owner)
  if call('HLEN', copies) < ${MAX_COPIES} or call('HEXISTS', copies, owner) == 1 then set(space, 'copy', holder .. owner, copy) end
end

function calls.claim()
  local space, owner, fingerprints, earlier = takeSpaceToChange(), take(), takeList(1), takeList(1)
  local granted, refused, copy = take(), take(), take()
  local joined, left = takeList(2), takeList(1)
  if space.isStale then return STALE end
  free(space, owner, earlier)
  for _, key in ipairs(left) do leave(space, owner, key) end
  local holder, index = conflictOf(space, owner, fingerprints)
  if not holder then
    for _, fingerprint in ipairs(fingerprints) do set(space, 'fingerprint', fingerprint, owner) end
    for i = 1, #joined, 2 do join(space, owner, joined[i], joined[i + 1]) end
  elseif copy ~= '' then
    file(space, holder, owner, copy)
  end
  if granted ~= '' then set(space, 'record', owner, holder and refused or granted) end
  saveSpace(space)
  return { holder, index }
end

function calls.unclaim()
  local space, owner, fingerprints = takeSpaceToChange(), take(), takeList(1)
  if space.isStale then return STALE end
  free(space, owner, fingerprints)
  return saveSpace(space)
end

function calls.removeCopy()
  local space, key, value = takeSpaceToChange(), take(), take()
  if space.isStale then return STALE end
  if get(space, 'copy', key) == value then set(space, 'copy', key, '') end
  return saveSpace(space)
end

function calls.load()
  local space, rows = openSpace(take()), takeList(3)
  for i = 1, #rows, 3 do set(space, rows[i], rows[i + 1], rows[i + 2]) end
  return saveSpace(space)
end

-- This and the next call answer with how many generations have spilled, and then with what Redis has.
function calls.rows()
  local space, kind, keys = openSpace(take()), take(), takeList(1)
  for i, key in ipairs(keys) do keys[i] = getHot(space, kind, key) end
  return { space.spilled, keys }
end

function calls.copies()
  local space, owner, hashes = openSpace(take()), take(), {}
  for generation = space.spilled, space.generation do
    hashes[#hashes + 1] = call('HGETALL', (hashOfRow(space, generation, 'copy', owner)))
  end
  return { space.spilled, hashes }
end

function calls.setFormat()
  return call('HSET', prefix .. 'meta', 'format', take())
end

function calls.format()
  return tonumber(call('HGET', prefix .. 'meta', 'format'))
end
`;
