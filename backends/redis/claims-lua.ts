/** Each space is a table from fingerprint to owner. */
export const CLAIMS_LUA = `
local function takeClaim()
  return openTable(prefix .. 'claims:{' .. take() .. '}', HASHES), take(), takeList(1)
end

function calls.claim()
  local space, owner, fingerprints = takeClaim()
  for i, fingerprint in ipairs(fingerprints) do
    local holder = call('HGET', bucketOf(space, fingerprint), fingerprint)
    if holder and holder ~= owner then return { holder, i - 1 } end
  end
  for _, fingerprint in ipairs(fingerprints) do insert(space, fingerprint, owner) end
  saveTable(space)
  return {}
end

function calls.unclaim()
  local space, owner, fingerprints = takeClaim()
  for _, fingerprint in ipairs(fingerprints) do
    local bucket = bucketOf(space, fingerprint)
    if call('HGET', bucket, fingerprint) == owner then space.size = space.size - call('HDEL', bucket, fingerprint) end
  end
  saveTable(space)
  return 1
end
`;
