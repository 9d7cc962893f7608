// @ts-check
// chDB's own process. It is plain JavaScript so that it runs as it is, from the sources and from dist/ alike.

/** @typedef {import('./chdb-engine.ts').Request} Request */

// Ctrl-C reaches the whole process group, but the parent still has rows to store, and ends this process after that.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => {});
// A clean exit would wait for running statements, and keep the folder locked. Parts are written whole or not at all.
const die = () => process.kill(process.pid, 'SIGKILL');
process.on('disconnect', die);
// Undoes Node's ignoring of this signal: chDB would take a file that the size limit cut short for a whole one.
process.on('SIGXFSZ', die).off('SIGXFSZ', die);

const [path = '', queryBytes = '0'] = process.argv.slice(2);

// ClickHouse's own thresholds take all of the container's memory for its own, though the crawl shares it.
const SPILL_SETTINGS = { max_bytes_before_external_group_by: queryBytes, max_bytes_before_external_sort: queryBytes };

// The defaults are a large server's: caches of 5 GB each, and 1,000 idle threads.
const ENGINE_SETTINGS = [
  '--mark_cache_size=67108864',
  '--index_mark_cache_size=16777216',
  '--max_thread_pool_free_size=16',
];

/** This process makes so little other garbage that V8 would let 64 MB of stored rows lie. */
const MAX_UNCOLLECTED_BYTES = 16 * 2 ** 20;

// The engine runs for as long as one session is open.
const started = import('chdb').then(({ Session }) => {
  const keeper = new Session(path, { connectionArgs: ENGINE_SETTINGS });
  return { Session, keeper };
});
started.catch(() => {});

/**
 * Each statement has a session of its own, since settings stick to a session, and it runs one statement at a time.
 * @param {Request} request
 */
async function answer({ use, sql, format, parameters = {}, settings, rows }) {
  const { Session } = await started;
  const connectionArgs = Object.entries({ ...SPILL_SETTINGS, ...settings }).map(
    ([name, value]) => `--${name}=${value}`,
  );
  const session = new Session(path, { connectionArgs });
  try {
    if (use) await session.queryAsync(use);
    if (rows) return void (await session.insert({ table: rows.table, values: rows.jsonLines, format: 'JSONEachRow' }));
    const isBound = Object.keys(parameters).length > 0;
    const result = await (isBound
      ? session.queryBindAsync(sql, parameters, { format })
      : session.queryAsync(sql, { format }));
    return result.bytes();
  } finally {
    session.close();
  }
}

process.on('message', (/** @type {Request & { id: number }} */ request) => {
  answer(request)
    .then(
      (output) => ({ output }),
      (error) => ({ error: String(error.message) }),
    )
    .then((reply) => process.send?.({ id: request.id, ...reply }, (/** @type {unknown} */ failed) => failed && die()))
    .then(() => process.memoryUsage().arrayBuffers > MAX_UNCOLLECTED_BYTES && globalThis.gc?.());
});
if (!process.connected) die();
