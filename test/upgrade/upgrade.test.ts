import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { gunzipSync } from 'node:zlib';
import avro from 'avsc';
import { describe, expect, onTestFinished, test } from 'vitest';
import { crawl, query } from '../../dist/index.js';
import { scratchFolder } from '../support/scratch.ts';
import { envFor, urlsOf } from '../support/weir.ts';
import { restoreServers } from './servers.mjs';
import { ORIGIN, serveSite } from './site.mjs';
import { avroSchemas, publicSurface } from './surface.mjs';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));
const PUBLIC_TOPICS = ['seeds', 'corpus'];

const checkReads = (reader, writer) => avro.Type.forSchema(reader).createResolver(avro.Type.forSchema(writer));

describe.each(readdirSync(FIXTURES))('what Weir %s left', (version) => {
  const pathOf = (name) => join(FIXTURES, version, name);
  const jsonOf = (name) => JSON.parse(String(gunzipSync(readFileSync(pathOf(name)))));
  const linesOf = (name) => readFileSync(pathOf(name), 'utf8').trim().split('\n');
  const { pages, fetched } = jsonOf('site.json.gz');

  async function expectToResume(where, fetchedBefore) {
    const site = await serveSite(pages);
    onTestFinished(site.close);
    await crawl({ ...where, ...site.options });
    const paths = Object.keys(pages).sort();
    expect(fetchedBefore).toHaveLength(4);
    expect([...fetchedBefore, ...site.hits].sort()).toEqual(paths);
    const kept = paths.filter((path) => path !== '/copy').map((path) => ORIGIN + path);
    expect(urlsOf(await query('SELECT url FROM corpus', where))).toEqual(kept);
    const others =
      "SELECT url, verdict FROM verdicts WHERE verdict != 'kept' UNION ALL SELECT url, reason FROM dead_letters";
    expect(await query(others, where)).toEqual([{ url: `${ORIGIN}/copy`, verdict: 'duplicate' }]);
  }

  test('in a data folder is resumed', async () => {
    const data = scratchFolder();
    execFileSync('tar', ['-xzf', pathOf('data-folder.tar.gz'), '-C', data]);
    await expectToResume({ data, env: {} }, fetched.inFolder);
  });

  test('in Redis and Kafka is resumed', async () => {
    const env = envFor('on the services');
    await restoreServers(env, jsonOf('servers.json.gz'));
    await expectToResume({ env }, fetched.onServers);
  });

  test.each(linesOf('avro.jsonl').map((line) => JSON.parse(line)))('on %s can be read', (topic, released) => {
    const versions = avroSchemas()[topic];
    // A record names its schema by number, so a changed schema must be a new version, with the old one in `earlier`.
    expect(versions.slice(0, released.length)).toEqual(released);
    for (const old of released) checkReads(versions.at(-1), old);
    if (PUBLIC_TOPICS.includes(topic)) checkReads(released.at(-1), versions.at(-1));
  });

  test('for users to rely on is all still there', async () => {
    const present = new Set(await publicSurface(envFor('on the services')));
    expect(linesOf('surface.txt').filter((line) => !present.has(line))).toEqual([]);
  });
});
