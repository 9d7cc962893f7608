import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test, vi } from 'vitest';
import { SpillingFrontier } from '../../backends/spill/spilling-frontier.ts';
import { startClickHouse } from '../../scripts/services/clickhouse.mjs';
import { scratchFolder } from '../support/scratch.ts';
import { certificate } from '../web/servers.ts';
import { candidate, openServerWarehouse, range, recordingLog, serviceUrl, stores } from './stores.ts';

async function ownClickHouse(args = []) {
  const server = await startClickHouse({ args });
  onTestFinished(() => server.close());
  return server;
}

test('inserts and spilled URLs wait out a restart, and a query says why it cannot', async () => {
  const server = await ownClickHouse();
  const { lines, log } = recordingLog();
  const warehouse = await openServerWarehouse(server.address, 'weir', log);
  const hot = (await stores.Redis()()).frontier;
  const frontier = new SpillingFrontier(hot, warehouse, { perQueue: 4, perPartition: 100 }, log);
  onTestFinished(() => frontier.close());
  await frontier.admit(
    await frontier.acquire(0, 60_000),
    range(10).map((id) => candidate(id)),
  );
  await frontier.cut();

  await server.stop();
  const inserted = Promise.all(range(3).map((id) => warehouse.insert('corpus_rows', [{ id: String(id) }])));
  const peeked = frontier.peek(0, candidate(0).entry, 20);
  await expect(warehouse.select('SELECT 1')).rejects.toThrow(`Cannot reach ClickHouse at ${server.address}`);
  await vi.waitUntil(() => lines.length === 2, 30_000);
  await server.start();
  await inserted;
  expect(await peeked).toEqual(range(10).map((id) => candidate(id).entry));
  expect(await warehouse.select('SELECT count() AS n FROM corpus')).toEqual([{ n: 3 }]);
  expect(lines.filter((line) => line.includes(': ClickHouse at'))).toEqual([
    expect.stringMatching(/^warn: .* is unavailable/),
    expect.stringMatching(/^info: .* is back/),
  ]);
});

test('signs in with a password, and reads with no right to write', async () => {
  const folder = scratchFolder();
  const [config, accounts] = [join(folder, 'config.xml'), join(folder, 'users.xml')];
  const user = (name, profile) =>
    `<${name}><password>hunter2@/#%</password><profile>${profile}</profile><networks><ip>127.0.0.1</ip></networks></${name}>`;
  const users = `<default><password/><profile>default</profile></default>${user('crawler', 'default')}${user('analyst', 'reading')}`;
  const profiles = '<default/><reading><readonly>2</readonly></reading>';
  writeFileSync(config, `<clickhouse><users_config>${accounts}</users_config></clickhouse>`);
  writeFileSync(accounts, `<clickhouse><profiles>${profiles}</profiles><users>${users}</users></clickhouse>`);
  const { address } = await ownClickHouse([`--config-file=${config}`]);
  const signIn = (name, password = 'hunter2@/#%', database = 'weir') =>
    openServerWarehouse(address.replace('//', `//${name}:${encodeURIComponent(password)}@`), database);

  await (await signIn('crawler')).insert('corpus_rows', [{ id: 'a' }]);
  const analyst = await signIn('analyst');
  expect(await analyst.select('SELECT id, currentUser() AS user FROM corpus')).toEqual([{ id: 'a', user: 'analyst' }]);
  await expect(analyst.insert('corpus_rows', [{ id: 'b' }])).rejects.toThrow('READONLY');
  await expect((await signIn('analyst', undefined, 'other')).ready()).rejects.toThrow('Cannot set up ClickHouse');
  await expect(signIn('crawler', 'hunter3')).rejects.toThrow(
    /^Cannot use ClickHouse at http:\/\/\*\*\*@.*AUTHENTICATION_FAILED\)$/,
  );
});

test('checks the certificate of a server behind TLS', async () => {
  const { cert, key } = certificate();
  const ca = join(scratchFolder(), 'ca.pem');
  writeFileSync(ca, cert);
  const { hostname, port } = new URL(serviceUrl('WEIR_CLICKHOUSE'));
  const front = createServer({ cert, key }, (client) => {
    const server = connect(Number(port), hostname).on('error', () => client.destroy());
    client
      .on('error', () => server.destroy())
      .pipe(server)
      .pipe(client);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void front.close());
  const url = `https://127.0.0.1:${front.address().port}`;

  expect(await (await openServerWarehouse(`${url}?ca=${ca}`)).select('SELECT 1 AS n')).toEqual([{ n: 1 }]);
  await expect(openServerWarehouse(url)).rejects.toThrow('self-signed certificate');
});
