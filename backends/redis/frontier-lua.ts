/** A queue is a sorted set. Each function takes all its arguments before it can return, as the next call's follow. */
export const FRONTIER_LUA = `
local function takePartition()
  return prefix .. take() .. ':'
end

local function takeLease()
  local partition, epoch = takePartition(), take()
  local lease = call('HMGET', partition .. 'lease', 'epoch', 'expires')
  return partition, lease[1] == epoch and lease[2]
end

local function nowMs()
  local time = call('TIME')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function add(key, field, amount)
  if tonumber(call('HINCRBYFLOAT', key, field, amount)) == 0 then call('HDEL', key, field) end
end

local function resize(partition, growth)
  local groups = {}
  for queue, amount in pairs(growth) do
    local group = string.match(queue, '^[^ ]*')
    groups[group] = (groups[group] or 0) + amount
    if call('HINCRBY', partition .. 'queues', queue, amount) == 0 then call('HDEL', partition .. 'queues', queue) end
  end
  -- The sizes of the groups are stored under the key 'shelves'.
  for group, amount in pairs(groups) do add(prefix .. 'shelves', group, amount) end
end

local function put(partition, growth, queue, order, member)
  growth[queue] = (growth[queue] or 0) + call('ZADD', partition .. 'queue:' .. queue, order, member)
end

function calls.acquire()
  local lease, ttlMs = takePartition() .. 'lease', take()
  if (tonumber(call('HGET', lease, 'expires')) or 0) > nowMs() then return 0 end
  call('HSET', lease, 'expires', nowMs() + ttlMs)
  return call('HINCRBY', lease, 'epoch', 1)
end

function calls.renew()
  local partition, current = takeLease()
  local ttlMs = take()
  if current then call('HSET', partition .. 'lease', 'expires', nowMs() + ttlMs) end
  return current and 1 or 0
end

function calls.release()
  local partition, current = takeLease()
  if current then call('HDEL', partition .. 'lease', 'expires') end
  return 1
end

function calls.admit()
  local partition, current = takeLease()
  local fingerprints, entries = take(), take()
  if not current then return FENCED end
  local seen, growth, admitted, count, at = openTable(partition .. 'seen', SETS), {}, {}, 0, 1
  for fingerprint, mark in string.gmatch(fingerprints, '([^ ,]+),([^ ]*)') do
    local queueBytes, memberBytes, queueAt = struct.unpack('>I4I4', entries, at)
    local memberAt = queueAt + queueBytes
    at, count = memberAt + memberBytes, count + 1
    admitted[count] = insert(seen, fingerprint) and '1' or '0'
    if admitted[count] == '1' then
      if mark ~= '' then insert(seen, mark) end
      local high, low = struct.unpack('>I4I4', entries, memberAt)
      local order = string.format('%d', high * 2 ^ 32 + low)
      put(partition, growth, string.sub(entries, queueAt, memberAt - 1), order, string.sub(entries, memberAt, at - 1))
    end
  end
  saveTable(seen)
  resize(partition, growth)
  return table.concat(admitted)
end

function calls.apply()
  local partition, current = takeLease()
  local removes, puts, fingerprints = takeList(2), takeList(3), takeList(1)
  local notes, forgotten, counts = takeList(2), takeList(1), takeList(2)
  if not current then return FENCED end
  local growth = {}
  for i = 1, #removes, 2 do
    local queue, order = removes[i], removes[i + 1]
    growth[queue] = (growth[queue] or 0) - call('ZREMRANGEBYSCORE', partition .. 'queue:' .. queue, order, order)
  end
  for i = 1, #puts, 3 do put(partition, growth, puts[i], puts[i + 1], puts[i + 2]) end
  resize(partition, growth)
  if #fingerprints > 0 then
    local seen = openTable(partition .. 'seen', SETS)
    for _, fingerprint in ipairs(fingerprints) do insert(seen, fingerprint) end
    saveTable(seen)
  end
  for i = 1, #notes, 2 do call('HSET', partition .. 'notes', notes[i], notes[i + 1]) end
  for _, name in ipairs(forgotten) do call('HDEL', partition .. 'notes', name) end
  for i = 1, #counts, 2 do
    add(partition .. 'counters', counts[i], counts[i + 1])
    add(prefix .. 'counters', counts[i], counts[i + 1])
  end
  return 1
end

function calls.share()
  local partition, current = takeLease()
  local budget, wanted, limit = take(), tonumber(take()), tonumber(take())
  if not current then return FENCED end
  local held = tonumber(call('HGET', partition .. 'shares', budget)) or 0
  local others = (tonumber(call('HGET', prefix .. 'shares', budget)) or 0) - held
  local share = math.max(0, math.min(wanted, limit - others))
  add(partition .. 'shares', budget, share - held)
  add(prefix .. 'shares', budget, share - held)
  return share
end

function calls.peek()
  local queue, from, limit = takePartition() .. 'queue:' .. take(), take(), take()
  return call('ZRANGEBYSCORE', queue, from, '+inf', 'LIMIT', 0, limit)
end

function calls.hasSeen()
  local seen, found = openTable(takePartition() .. 'seen', SETS), {}
  for i, fingerprint in ipairs(takeList(1)) do
    found[i] = call('SISMEMBER', bucketOf(seen, fingerprint), fingerprint) == 1 and '1' or '0'
  end
  return table.concat(found)
end

function calls.notes()
  local notes, values = takePartition() .. 'notes', {}
  for i, name in ipairs(takeList(1)) do values[i] = call('HGET', notes, name) end
  return values
end

function calls.queues()
  return call('HGETALL', takePartition() .. 'queues')
end

function calls.counters()
  return call('HGETALL', takePartition() .. 'counters')
end

function calls.totals()
  return { call('HGETALL', prefix .. 'shelves'), call('HGETALL', prefix .. 'counters') }
end
`;
