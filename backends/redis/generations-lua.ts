/**
 * Claims are kept in generations, as in a log-structured merge tree. Every write goes to the newest. When that is full it
 * is frozen, copied to the warehouse, and deleted from Redis. A read takes the first value that it finds in the newest
 * generation, the frozen one and the warehouse, so a deletion is stored as an empty value.
 *
 * The script cannot ask the warehouse. So a change brings what the warehouse has for its keys, and the number of
 * generations that had spilled when that was read. If another has spilled since, the change is refused as stale.
 */
import { ID_BYTES } from '../holders.ts';

export const STALE = 'STALE';

/** The first generation has the keys that all claims had before there were generations. */
export const stemOf = (generation: number): string => (generation === 0 ? '' : `g${generation}:`);

export const GENERATIONS_LUA = `
local STALE, GENERATIONS = '${STALE}', prefix .. 'generations'
local NAMES = { record = 'documents:{', copy = 'copies:{', fingerprint = 'claims:{', passage = 'passages:{' }

local function generationsNow()
  local state = call('HMGET', GENERATIONS, 'newest', 'spilled', 'swept', 'rows', 'firstFrozenAt', 'frozenAt')
  for i = 1, 6 do state[i] = tonumber(state[i]) or 0 end
  return state
end

local function openSpace(name)
  local state = call('HMGET', GENERATIONS, 'newest', 'spilled')
  local generation, spilled = tonumber(state[1]) or 0, tonumber(state[2]) or 0
  return { name = name, generation = generation, spilled = spilled, tables = {}, changed = {}, cold = {}, rows = 0 }
end

local function takeSpaceToChange()
  local space = openSpace(take())
  space.isStale = tonumber(take()) < space.spilled
  local cold = takeList(3)
  for i = 1, #cold, 3 do space.cold[cold[i] .. cold[i + 1]] = cold[i + 2] end
  return space
end

-- The hash that holds a row in one generation, its field there, and the table if the hash is a bucket of one.
local function hashOfRow(space, generation, kind, key)
  local t = space.tables[kind] and space.tables[kind][generation]
  if t then return bucketOf(t, key), key, t end
  local name = prefix .. (generation == 0 and '' or 'g' .. generation .. ':') .. NAMES[kind] .. space.name .. '}'
  if kind == 'record' then return name, key end
  if kind == 'copy' then return name .. ':' .. key:sub(1, ${ID_BYTES}), key:sub(${ID_BYTES + 1}) end
  t = openTable(name, HASHES)
  space.tables[kind] = space.tables[kind] or {}
  space.tables[kind][generation] = t
  return bucketOf(t, key), key, t
end

-- False if only the warehouse can tell.
local function getHot(space, kind, key)
  for generation = space.generation, space.spilled, -1 do
    local hash, field = hashOfRow(space, generation, kind, key)
    local value = call('HGET', hash, field)
    if value then return value end
  end
  return false
end

local function get(space, kind, key)
  return getHot(space, kind, key) or space.spilled > 0 and space.cold[kind .. key] or ''
end

local function set(space, kind, key, value)
  local hash, field, t = hashOfRow(space, space.generation, kind, key)
  local growth
  if value == '' and space.generation == 0 then
    growth = -call('HDEL', hash, field)
    if t then t.size = t.size + growth end
  elseif t then
    growth = insert(t, key, value) and 1 or 0
  else
    growth = call('HSET', hash, field, value)
  end
  if t then space.changed[kind] = t end
  space.rows = space.rows + growth
end

local function saveSpace(space)
  for _, t in pairs(space.changed) do saveTable(t) end
  if space.rows ~= 0 then call('HINCRBY', GENERATIONS, 'rows', space.rows) end
  return 1
end

calls.generations = generationsNow

-- Takes or renews the turn to spill, so that only one process does the work.
function calls.takeSpillTurn()
  local key, session, ttlMs = prefix .. 'spilling', take(), take()
  if (call('GET', key) or session) ~= session then return 0 end
  call('SET', key, session, 'PX', ttlMs)
  return 1
end

-- The time is the caller's, so that the call does the same if it is made again after Redis has forgotten it.
function calls.freeze()
  local generation, now, state = tonumber(take()), tonumber(take()), generationsNow()
  if state[1] ~= generation or state[2] ~= generation then return 0 end
  local at = string.format('%d', math.max(now, state[6] + 1))
  call('HSETNX', GENERATIONS, 'firstFrozenAt', at)
  return call('HSET', GENERATIONS, 'newest', generation + 1, 'rows', 0, 'frozenAt', at)
end

-- Counts a generation as spilled, or as swept, unless it has been already.
function calls.passGeneration()
  local field, generation = take(), tonumber(take())
  if (tonumber(call('HGET', GENERATIONS, field)) or 0) ~= generation or generationsNow()[1] <= generation then return 0 end
  return call('HINCRBY', GENERATIONS, field, 1)
end

function calls.unlink()
  for _, key in ipairs(takeList(1)) do call('UNLINK', prefix .. key) end
  return 1
end
`;
