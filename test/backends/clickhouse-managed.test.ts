import { randomBytes, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { connect, createServer as createTcpServer } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ChunkStore } from '../../backends/spill/chunk-store.ts';
import { RejectedRowsError } from '../../backends/warehouse.ts';
import { exportCorpus } from '../../corpus/export/export.ts';
import { readContents } from '../../dashboard/corpus/contents.ts';
import { readReport } from '../../dashboard/corpus/report.ts';
import { doctor } from '../../index.ts';
import { startClickHouseLts } from '../../scripts/services/clickhouse-lts.mjs';
import { startNginx } from '../../scripts/services/nginx.mjs';
import { silentLog } from '../../support/log.ts';
import { storeCorpus } from '../dashboard/stored-corpus.ts';
import { scratchFolder } from '../support/scratch.ts';
import { QUICKLY, webOf, weirIn } from '../support/weir.ts';
import { newNamespace, openServerWarehouse, range, recordingLog } from './stores.ts';

const user = (name, profile, more = '') => `<${name}><password/><profile>${profile}</profile>${more}</${name}>`;
const ACCOUNTS = `
  <access_control_improvements><select_from_system_db_requires_grant>1</select_from_system_db_requires_grant></access_control_improvements>
  <profiles><default/><one><readonly>1</readonly></one><two><readonly>2</readonly></two></profiles>
  <users>
    ${user('default', 'default')}${user('readonly1', 'one')}${user('readonly2', 'two')}
    ${user('stranger', 'default', '<grants><query>GRANT SELECT ON other.*</query></grants>')}
  </users>`;

let server: Awaited<ReturnType<typeof startClickHouseLts>>;
beforeAll(async () => {
  server = await startClickHouseLts(ACCOUNTS);
}, 600_000);
afterAll(() => server?.close());

const as = (name) => server.address.replace('//', `//${name}@`);
const incompressible = (bytes) => randomBytes(bytes).toString('base64');

async function behindNginx() {
  const nginx = await startNginx(server.address);
  onTestFinished(nginx.close);
  return nginx.address;
}

/** Answers the next requests itself, with `[status, body]`, and keeps the URLs that it passes on. */
async function startGateway() {
  const gateway = { answers: [], urls: [], address: '' };
  const front = createServer((incoming, outgoing) => {
    const [status, body] = gateway.answers.shift() ?? [];
    if (status) return incoming.resume().on('end', () => outgoing.writeHead(status).end(body));
    gateway.urls.push(incoming.url);
    const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(server.address + incoming.url, { method: 'POST', headers: incoming.headers }, relay));
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void front.close());
  return Object.assign(gateway, { address: `http://127.0.0.1:${front.address().port}` });
}

describe('ClickHouse 24.8', () => {
  test('takes a crawl through a stock nginx, and exports it', async () => {
    const [site] = await webOf({ pages: 5 });
    const weir = weirIn('embedded', { WEIR_CLICKHOUSE: await behindNginx(), WEIR_NAMESPACE: newNamespace() });
    expect(await weir.run('crawl', site.origin, ...QUICKLY, '--out', 'corpus.jsonl')).toMatchObject({ status: 0 });
    expect(weir.read('corpus.jsonl')).toHaveLength(5);
    expect(await weir.run('status')).toMatchObject({ status: 0 });
  });

  test("counts a corpus, and reads a report's samples, through a stock nginx", async () => {
    const warehouse = await openServerWarehouse(await behindNginx());
    await storeCorpus(warehouse);
    const contents = await readContents({ warehouse, jobs: { names: [], refresh() {} } }, '', 0);
    expect(contents).toMatchObject({ documents: 290, duplicates: [{ documents: 6, tokens: 70 }, { documents: 2 }] });
    const { samples } = await readReport(warehouse, contents);
    expect(samples.filter(({ verdict }) => verdict === 'low-score')).toHaveLength(20);
  });

  test('exports items as JSON Lines', async () => {
    const [warehouse, file] = [await openServerWarehouse(server.address), join(scratchFolder(), 'items.jsonl')];
    const fields = { 'a.b': 'x/"y"\n', n: [1.5, { deep: true }] };
    await warehouse.insert('items_rows', [{ id: 'a', url: 'http://a.test/', fields: JSON.stringify(fields) }]);
    await exportCorpus(warehouse, file, { table: 'items' });
    const [stored] = await warehouse.select('SELECT * FROM items');
    expect(JSON.parse(readFileSync(file, 'utf8'))).toEqual({ ...stored, stored_at: undefined, fields });
  });

  test.each(['readonly1', 'readonly2'])(
    'serves weir sql to the user %s, who is told why an export fails',
    async (name) => {
      const database = newNamespace();
      await (await openServerWarehouse(server.address, database)).insert('corpus_rows', [{ id: 'a' }]);
      const weir = weirIn('embedded', { WEIR_CLICKHOUSE: as(name), WEIR_NAMESPACE: database });
      expect(await weir.sql('SELECT id FROM corpus')).toEqual([{ id: 'a' }]);
      const reader = await openServerWarehouse(as(name), database);
      await expect(exportCorpus(reader, join(weir.folder, 'c.csv'), {})).rejects.toThrow(/READONLY.*weir sql/);
    },
  );

  test('doctor says what it could not check, and that a user may only read', async () => {
    const findings = async (name) =>
      (await doctor({ env: { WEIR_CLICKHOUSE: as(name) }, data: scratchFolder() }))
        .filter(({ subject }) => subject === 'ClickHouse')
        .map(({ level, finding }) => `${level}: ${finding}`);
    expect(await findings('stranger')).toEqual([
      expect.stringMatching(/^ok: .* with version 24\.8\./),
      expect.stringMatching(/^warning: (Could not check the tables|The database weir lacks)/),
      expect.stringMatching(/^warning: Could not check its disks: .*ACCESS_DENIED/),
    ]);
    expect(await findings('readonly1')).toContain('warning: The user may only read.');
  });
});

describe('ClickHouse behind a proxy', () => {
  test('fits inserts to the limit of nginx, and names a row that cannot fit', async () => {
    const warehouse = await openServerWarehouse(await behindNginx());
    const rows = range(40).map((id) => ({ id: String(id), text: incompressible(100_000) }));
    await warehouse.insert('corpus_rows', [...rows, { id: 'plain', text: 'word '.repeat(1_000_000) }]);
    expect(await warehouse.select('SELECT count() AS n FROM corpus_rows')).toEqual([{ n: 41 }]);
    await expect(warehouse.insert('corpus_rows', [{ id: 'huge', text: incompressible(2_000_000) }])).rejects.toThrow(
      /status 413 \(413 Request Entity Too Large\).*client_max_body_size/,
    );
  });

  test('tells rows that do not fit their columns from other failures', async () => {
    const warehouse = await openServerWarehouse(server.address);
    for (const row of [{ depth: 'deep' }, { fetched_at: 'never' }, { metadata: 7 }])
      await expect(warehouse.insert('corpus_rows', [row])).rejects.toThrow(RejectedRowsError);
    await expect(warehouse.insert('no_rows', [{}])).rejects.not.toThrow(RejectedRowsError);
  });

  test('reads 600 spilled chunks at once through nginx', async () => {
    const warehouse = await openServerWarehouse(await behindNginx());
    const ids = range(600).map(() => randomUUID());
    await warehouse.insert(
      'frontier_chunks',
      ids.map((id) => ({ id, entries: '' })),
    );
    const chunks = new ChunkStore(warehouse, silentLog);
    const read = await Promise.all(ids.map((id) => chunks.read({}, { payload: Buffer.from(id) })));
    expect(read.map(({ id }) => id)).toEqual(ids);
  });

  test('a lasting refusal fails at once with its status, and an outage is waited out', async () => {
    const [gateway, { lines, log }] = [await startGateway(), recordingLog()];
    const warehouse = await openServerWarehouse(gateway.address, newNamespace(), log);
    await warehouse.ready();
    gateway.answers = [[403, '<html><title>Blocked by policy</title>']];
    await expect(warehouse.insert('corpus_rows', [{ id: 'a' }])).rejects.toThrow('got status 403 (Blocked by policy)');

    const refusal = (type) => [500, `Code: 1. DB::Exception: Not now. (${type}) (version 25.8.1)`];
    gateway.answers = [[502, ''], ...['QUOTA_EXCEEDED', 'CANNOT_SCHEDULE_TASK', 'S3_ERROR'].map(refusal)];
    await warehouse.insert('corpus_rows', [{ id: 'b' }]);
    expect(lines).toEqual([expect.stringContaining('got status 502'), expect.stringContaining('is back')]);
    gateway.answers = [refusal('SERVER_OVERLOADED'), [429, '']];
    expect(await warehouse.select('SELECT id FROM corpus')).toEqual([{ id: 'b' }]);
    expect(gateway.urls.at(-1)).toContain('select_sequential_consistency=1');
  });

  test('progress headers keep a long query alive, and do not hide its failure', async () => {
    const balancer = createTcpServer((client) => {
      const upstream = connect(Number(new URL(server.address).port), '127.0.0.1');
      pipeline(client, upstream, client, () => {});
      client.setTimeout(2000, () => client.destroy());
    });
    await once(balancer.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void balancer.close());
    const warehouse = await openServerWarehouse(`http://127.0.0.1:${balancer.address().port}`);
    await warehouse.engine.createDatabase();
    const slow = (column) =>
      warehouse.engine.run({
        sql: `SELECT sum(sleepEachRow(0.1) + ${column}) FROM numbers(30)`,
        format: 'CSV',
        settings: { max_block_size: '1', http_headers_progress_interval_ms: '500' },
      });
    await Promise.all([
      expect(slow('1').then(String)).resolves.toBe('30\n'),
      expect(slow('throwIf(number = 29)')).rejects.toThrow('FUNCTION_THROW_IF_VALUE_IS_NON_ZERO'),
    ]);
  });
});
