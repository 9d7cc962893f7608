/** Of queues with more entries, a copy is read in pages. */
export const MAX_ENTRIES_AT_ONCE = 25_000;
/** A copy outlives a dump that was killed by this long. */
const COPY_SECONDS = 3_600;

/** Reads whole structures a page at a time. Keys are given, and answered, without the namespace's prefix. */
export const DUMP_LUA = `
function calls.scanKeys()
  local page = call('SCAN', take(), 'MATCH', prefix .. take(), 'COUNT', 2000)
  for i, key in ipairs(page[2]) do page[2][i] = key:sub(#prefix + 1) end
  return page
end

function calls.scanHash()
  local from = take()
  return call('HSCAN', prefix .. take(), from, 'COUNT', 1000)
end

-- A split moves fingerprints to the last bucket, so reading the buckets in order misses none.
function calls.scanTable()
  local bucket, items = tonumber(take()), {}
  local t = openTable(prefix .. take(), take() == 'sets' and SETS or HASHES)
  while bucket < t.buckets and #items < 4000 do
    for _, item in ipairs(call(t.kind.read, t.stem .. bucket)) do items[#items + 1] = item end
    bucket = bucket + 1
  end
  return { bucket < t.buckets and tostring(bucket) or '0', items }
end

-- Gives each queue of these jobs and origins: its name, its size, and its members unless it has made a copy.
function calls.readQueues()
  local partition, copies, wanted = takePartition(), prefix .. take(), takeList(2)
  local groupsOf, found = {}, {}
  for _, group in ipairs(call('HKEYS', prefix .. 'shelves')) do
    local job = string.match(group, '[^/]*$')
    groupsOf[job] = groupsOf[job] or {}
    table.insert(groupsOf[job], group)
  end
  for i = 1, #wanted, 2 do
    for _, group in ipairs(groupsOf[wanted[i]] or {}) do
      local queue = group .. ' ' .. wanted[i + 1]
      local key = partition .. 'queue:' .. queue
      local size = call('ZCARD', key)
      if size > ${MAX_ENTRIES_AT_ONCE} then
        call('ZUNIONSTORE', copies .. queue, 1, key)
        call('EXPIRE', copies .. queue, ${COPY_SECONDS})
        found[#found + 1] = { queue, size, {} }
      elseif size > 0 then
        found[#found + 1] = { queue, size, call('ZRANGE', key, 0, -1) }
      end
    end
  end
  return found
end

function calls.readCopy()
  local copy, from, count = prefix .. take(), tonumber(take()), tonumber(take())
  call('EXPIRE', copy, ${COPY_SECONDS})
  local members = call('ZRANGE', copy, from, from + count - 1)
  if #members < count then call('UNLINK', copy) end
  return members
end
`;
