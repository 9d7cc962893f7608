import { CLAIMS_LUA } from './claims-lua.ts';
import { DUMP_LUA } from './dump-lua.ts';
import { FINGERPRINTS_LUA } from './fingerprints-lua.ts';
import { FRONTIER_LUA } from './frontier-lua.ts';
import { GENERATIONS_LUA } from './generations-lua.ts';

/** What a call answers when its lease is not current. */
export const FENCED = 'FENCED';
/** The script's error when the namespace has vanished under a running worker. */
export const EMPTIED = 'EMPTIED';
/** The script's error when it lacks a batch that it acknowledged. The number of the last one that it has follows. */
export const BEHIND = 'BEHIND';
export const RECEIPT_SECONDS = 7 * 24 * 3600;

/**
 * Runs one batch's calls atomically. Its arguments are the key prefix, the session, the batch's number (0 if it only
 * reads), the number of the last batch that was acknowledged, and then each call's name and arguments. A batch that
 * writes leaves its answers as a receipt, so that a batch sent again after a lost reply changes nothing and gets the
 * same answers. The receipt also shows when Redis has forgotten earlier batches.
 */
export const SCRIPT = `
local call, prefix = redis.call, ARGV[1]
local receipt, turn = prefix .. 'receipt:' .. ARGV[2], tonumber(ARGV[3])
local FENCED, RECEIPT_SECONDS = '${FENCED}', ${RECEIPT_SECONDS}
local calls, cursor = {}, 4

local function take()
  cursor = cursor + 1
  return ARGV[cursor]
end

local function takeList(width)
  local list = {}
  for i = 1, take() * width do list[i] = take() end
  return list
end

${FINGERPRINTS_LUA}
${FRONTIER_LUA}
${GENERATIONS_LUA}
${CLAIMS_LUA}
${DUMP_LUA}

function calls.writes()
  return tonumber(call('HGET', prefix .. 'meta', 'writes')) or 0
end

if call('EXISTS', prefix .. 'meta') == 0 then return redis.error_reply('${EMPTIED} namespace') end
local stored = tonumber(call('HGET', receipt, 'turn')) or 0
if stored < tonumber(ARGV[4]) then return redis.error_reply('${BEHIND} ' .. stored) end
if turn > 0 then
  if stored >= turn then return cmsgpack.unpack(call('HGET', receipt, 'answers')) end
  -- A full Redis refuses a script's first write or none, and lets deletions by. This one makes it refuse the batch whole.
  call('HSETNX', receipt, 'turn', 0)
end

local answers = {}
while cursor < #ARGV do answers[#answers + 1] = calls[take()]() end

if turn > 0 then
  call('HSET', receipt, 'turn', ARGV[3], 'answers', cmsgpack.pack(answers))
  call('HINCRBY', prefix .. 'meta', 'writes', 1)
  call('EXPIRE', receipt, RECEIPT_SECONDS)
end
return answers
`;
