import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { SchemaRegistry } from '@kafkajs/confluent-schema-registry';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { withSession } from '../../api/session.ts';
import { NoRegistryError, openCodec } from '../../backends/codec.ts';
import { backup, restore } from '../../index.ts';
import { int, map, nullable, record, string } from '../../schemas/avro.ts';
import { write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { startRegistry } from '../../scripts/services/registry.mjs';
import { freePort } from '../../scripts/services/server.mjs';
import { scratchFolder } from '../support/scratch.ts';
import { eventually, newNamespace, recordingLog } from './bus-kit.ts';

const shape = record('Seed', { url: string, priority: nullable(int), metadata: nullable(map(string)) });
const seeds = { name: 'seeds', shape };
const seed = { url: 'http://a.test/', priority: 3, metadata: { from: 'test' } };

let registry: Awaited<ReturnType<typeof startRegistry>>;
let otherProgram: SchemaRegistry;

beforeAll(async () => {
  registry = await startRegistry();
  otherProgram = new SchemaRegistry({ host: registry.address });
}, 600_000);
afterAll(() => registry?.close());

async function prepared(options = {}) {
  const codec = await openCodec({ namespace: newNamespace(), registryUrl: registry.address, ...options });
  await codec.prepare([seeds]);
  return codec;
}

async function foreignRecord(fields, value) {
  const schema = JSON.stringify({ type: 'record', name: 'Request', namespace: 'com.example', fields });
  const { id } = await otherProgram.register(
    { type: 'AVRO', schema },
    { subject: newNamespace(), compatibility: undefined },
  );
  return otherProgram.encode(id, value);
}

/** Stands before the registry, as a company's gateway does: it asks for a password, and can fail or be down. */
async function startGateway() {
  const gateway = { isDown: false, failuresLeft: 0, failure: 500, denied: /^\/config/, paths: [], url: '' };
  const server = createServer((incoming, outgoing) => {
    if (gateway.isDown) return incoming.socket.destroy();
    if (incoming.headers.authorization !== `Basic ${btoa('weir:p@ss')}`) return outgoing.writeHead(401).end();
    gateway.paths.push(incoming.url);
    if (gateway.denied.test(incoming.url))
      return outgoing.writeHead(403).end('{"message":"User is denied operation Read"}');
    if (gateway.failuresLeft-- > 0) return outgoing.writeHead(gateway.failure).end();
    const { method, headers } = incoming;
    const relay = (answer) => answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request(registry.address + incoming.url, { method, headers }, relay));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  gateway.url = `http://weir:p%40ss@127.0.0.1:${server.address().port}/`;
  return gateway;
}

describe('the codec with a registry', () => {
  it("writes what Confluent's client reads, under the topic's subject", async () => {
    const namespace = newNamespace();
    const codec = await prepared({ namespace });
    const bytes = codec.encode(seeds, seed);
    expect(bytes.readInt32BE(1)).toBe(await otherProgram.getLatestSchemaId(`${namespace}.seeds-value`));
    expect(await otherProgram.decode(bytes)).toEqual(seed);
    expect(codec.decode(seeds, bytes)).toEqual(seed);
    expect((await prepared({ namespace })).encode(seeds, seed)).toEqual(bytes);
  });

  it('registers a new version, and reads the old one', async () => {
    const namespace = newNamespace();
    const older = { name: 'seeds', shape: record('Seed', { url: string }) };
    const before = await openCodec({ namespace, registryUrl: registry.address });
    await before.prepare([older]);
    const after = await prepared({ namespace });
    expect(await after.decode(seeds, before.encode(older, { url: 'u' }))).toEqual({
      url: 'u',
      priority: null,
      metadata: null,
    });
  });

  it('still reads what was written with no registry', async () => {
    const plain = await openCodec({ namespace: 'weir' });
    expect((await prepared()).decode(seeds, plain.encode(seeds, seed))).toEqual(seed);
  });

  it("maps another producer's record by field name, and fetches its schema once", async () => {
    const codec = await prepared();
    const fields = [
      { name: 'team', type: 'string' },
      { name: 'url', type: ['null', 'string'] },
    ];
    const bytes = await foreignRecord(fields, { team: 'search', url: 'u' });
    const expected = { url: 'u', priority: null, metadata: null };
    await expect(codec.decode(seeds, bytes)).resolves.toEqual(expected);
    expect(codec.decode(seeds, bytes)).toEqual(expected);
  });

  it('names what a foreign record lacks', async () => {
    const codec = await prepared();
    const bytes = await foreignRecord([{ name: 'link', type: 'string' }], { link: 'u' });
    await expect(codec.decode(seeds, bytes)).rejects.toThrow('seeds is malformed: the field url is missing');
    await expect(codec.decode(seeds, Buffer.of(0, 0, 1, 0, 0, 0))).rejects.toThrow('the registry has no schema 65536');
  });

  it('waits out an outage, with one line in the log', async () => {
    const gateway = await startGateway();
    const { log, lines } = recordingLog();
    const codec = await prepared({ registryUrl: gateway.url, log });
    const records = [];
    // In turn, since Apicurio can give one id to two schemas that arrive together, and then fails.
    for (const name of ['a', 'b']) {
      const fields = [
        { name: 'url', type: 'string' },
        { name, type: 'int' },
      ];
      records.push(await foreignRecord(fields, { url: name, [name]: 1 }));
    }
    gateway.isDown = true;
    const decoded = Promise.all(records.map((bytes) => codec.decode(seeds, bytes)));
    await eventually(() => lines.length).toBe(1);
    gateway.isDown = false;
    expect((await decoded).map(({ url }) => url)).toEqual(['a', 'b']);
    expect(lines[0]).toMatch(/is unavailable \(other side closed\)/);
    expect(lines.at(-1)).toMatch(/^The schema registry at .* is back/);
    expect(lines.join()).not.toMatch(/p(@|%40)ss/);
  });

  it("registers again after a server's error, but not for ever", async () => {
    const gateway = await startGateway();
    gateway.failuresLeft = 2;
    const codec = await prepared({ registryUrl: gateway.url });
    expect(await otherProgram.decode(codec.encode(seeds, seed))).toEqual(seed);
    gateway.failuresLeft = Number.POSITIVE_INFINITY;
    await expect(prepared({ registryUrl: gateway.url })).rejects.toThrow(/Cannot register .*500/);
  });

  it('registers in spite of a rate limit', async () => {
    const gateway = Object.assign(await startGateway(), { failure: 429, failuresLeft: 2 });
    const codec = await prepared({ registryUrl: gateway.url });
    expect(await otherProgram.decode(codec.encode(seeds, seed))).toEqual(seed);
  });

  it('does not wait for a schema that it may not read, and asks for it once', async () => {
    const gateway = await startGateway();
    const codec = await prepared({ registryUrl: gateway.url });
    const bytes = await foreignRecord([{ name: 'url', type: 'string' }], { url: 'u' });
    Object.assign(gateway, { denied: /^\/schemas/, paths: [] });
    await expect(codec.decode(seeds, bytes)).rejects.toThrow(/refuses schema .* denied operation Read, status 403/);
    await expect(codec.decode(seeds, bytes)).rejects.toThrow(NoRegistryError);
    expect(gateway.paths).toHaveLength(1);
  });

  it('says why it cannot start, and keeps the password out of that', async () => {
    const wrong = (await startGateway()).url.replace('p%40ss', 'hunter2');
    await expect(prepared({ registryUrl: wrong })).rejects.toThrow(/registry at http:\/\/127[\d.:]+: .*401$/);
    const nobody = `http://127.0.0.1:${await freePort()}`;
    await expect(prepared({ registryUrl: nobody })).rejects.toThrow(/Cannot register .*ECONNREFUSED/);
    await expect(prepared({ registryUrl: 'weir:hunter2@host' })).rejects.toThrow(
      /^WEIR_SCHEMA_REGISTRY must be an http/,
    );
  });
});

it("a backup carries records out of a registry's framing, and into it", async () => {
  const file = `${scratchFolder()}/crawl.backup`;
  const watermark = { reader: 'stage/topic/0', closed_until: 1 };
  const placeWith = (env) => ({ data: scratchFolder(), env });
  const registered = { WEIR_SCHEMA_REGISTRY: registry.address, WEIR_NAMESPACE: newNamespace() };
  let source = placeWith(registered);
  await withSession(source, 'writer', ({ records }) => records.publish([write(topics.watermarks, watermark)]));
  for (const [env, firstByte] of [
    [{}, 0xc7],
    [registered, 0],
  ]) {
    await backup(file, source);
    source = placeWith(env);
    await restore(file, source);
    const [{ value, bytes }] = await withSession(source, 'reader', ({ records }) =>
      records.readRows(topics.watermarks),
    );
    expect([value, bytes[0]]).toEqual([watermark, firstByte]);
  }
});
