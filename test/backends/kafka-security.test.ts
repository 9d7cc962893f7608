import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import {
  AclOperationTypes,
  AclPermissionTypes,
  AclResourceTypes,
  Kafka,
  logLevel,
  ResourcePatternTypes,
} from 'kafkajs';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { kafkaSecurityFromEnv } from '../../backends/kafka/security.ts';
import { startKafka } from '../../scripts/services/kafka.mjs';
import { freePort } from '../../scripts/services/server.mjs';
import { UsageError } from '../../support/errors.ts';
import { eventually, join, message, newNamespace, openKafka } from './bus-kit.ts';

const folder = mkdtempSync(`${tmpdir()}/weir-tls-`);
afterAll(() => rmSync(folder, { recursive: true }));

/** A self-signed certificate, which is its own authority. */
function makeIdentity(name: string) {
  const [cert, key, both] = ['crt', 'key', 'pem'].map((ending) => `${folder}/${name}.${ending}`);
  const args = `req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=${name} -addext subjectAltName=IP:127.0.0.1`;
  execFileSync('openssl', [...args.split(' '), '-out', cert, '-keyout', key], { stdio: 'pipe' });
  writeFileSync(both, readFileSync(key, 'utf8') + readFileSync(cert, 'utf8'));
  return { cert, key, both };
}

const [broker, client] = ['broker', 'client'].map(makeIdentity);
const PASSWORD = 'correct-horse';
const ENV = {
  WEIR_KAFKA_CA: broker.cert,
  WEIR_KAFKA_CERT: client.cert,
  WEIR_KAFKA_KEY: readFileSync(client.key, 'utf8'),
  WEIR_KAFKA_SASL_MECHANISM: 'PLAIN',
  WEIR_KAFKA_USERNAME: 'weir',
  WEIR_KAFKA_PASSWORD: PASSWORD,
};

describe('a broker that demands TLS, a client certificate and SASL', () => {
  let kafka: Awaited<ReturnType<typeof startKafka>>;
  let port: number;

  beforeAll(async () => {
    port = await freePort();
    const login = (module: string, options = '') => `org.apache.kafka.common.security.${module} required ${options};`;
    const listener = {
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': broker.both,
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': client.cert,
      'ssl.client.auth': 'required',
      'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
      'plain.sasl.jaas.config': login('plain.PlainLoginModule', `user_weir="${PASSWORD}" user_guest="${PASSWORD}"`),
      'scram-sha-256.sasl.jaas.config': login('scram.ScramLoginModule'),
      'scram-sha-512.sasl.jaas.config': login('scram.ScramLoginModule'),
    };
    kafka = await startKafka({
      secure: { port, protocol: 'SASL_SSL' },
      formatArgs: [256, 512].flatMap((bits) => ['--add-scram', `SCRAM-SHA-${bits}=[name=weir,password=${PASSWORD}]`]),
      settings: {
        ...Object.fromEntries(Object.entries(listener).map(([name, value]) => [`listener.name.secure.${name}`, value])),
        'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
        'super.users': 'User:ANONYMOUS;User:weir',
      },
    });
  }, 240_000);
  afterAll(() => kafka?.close());

  async function open(changes = {}, namespace = newNamespace()) {
    for (const [name, value] of Object.entries({ ...ENV, ...changes })) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const bus = await openKafka(namespace, { brokers: [`127.0.0.1:${port}`], security: undefined });
    onTestFinished(() => bus.close());
    return bus;
  }

  /** Resolves once the broker applies the right, which it does a moment after storing it. */
  async function allowGuest(resourceType: number, resourceName: string, operations: string[]) {
    const admin = new Kafka({
      brokers: [kafka.address],
      logLevel: logLevel.NOTHING,
      connectionTimeout: 10_000,
    }).admin();
    const right = {
      resourceType,
      resourceName,
      resourcePatternType: ResourcePatternTypes.PREFIXED,
      principal: 'User:guest',
      host: '*',
      permissionType: AclPermissionTypes.ALLOW,
    };
    await admin.connect();
    await admin.createAcls({ acl: operations.map((name) => ({ ...right, operation: AclOperationTypes[name] })) });
    const applied = async () =>
      (await admin.describeAcls({ ...right, operation: AclOperationTypes.ANY })).resources[0]?.acls;
    await eventually(applied).toHaveLength(operations.length);
    await admin.disconnect();
  }

  it.each(['PLAIN', 'scram-sha-256', 'SCRAM-SHA-512'])('carries messages with %s', async (mechanism) => {
    const bus = await open({ WEIR_KAFKA_SASL_MECHANISM: mechanism });
    const member = await join(bus, { commits: true });
    await bus.publish([message('links', 'k', 'a'), message('jobs', 'k', 'b')]);
    await eventually(member.texts).toEqual(['a']);
    await eventually(() => bus.position('crawl', 'links')).toEqual({ end: 1, committed: 1 });
    expect(await bus.readTable('jobs')).toHaveLength(1);
  });

  const NO_SASL = { WEIR_KAFKA_SASL_MECHANISM: '', WEIR_KAFKA_USERNAME: '', WEIR_KAFKA_PASSWORD: '' };
  const NO_CERTIFICATE = { WEIR_KAFKA_CERT: '', WEIR_KAFKA_KEY: '' };

  it.each([
    ['a wrong password', { WEIR_KAFKA_PASSWORD: 'wrong-horse' }, /authentication failed/i],
    [
      'a wrong SCRAM password',
      { WEIR_KAFKA_SASL_MECHANISM: 'scram-sha-512', WEIR_KAFKA_PASSWORD: 'wrong-horse' },
      /authentication failed/i,
    ],
    ['an unknown authority', { WEIR_KAFKA_CA: client.cert }, /self.signed certificate/],
    ['no client certificate', NO_CERTIFICATE, /certificate|TLS and SASL settings/],
    ['no SASL', NO_SASL, /TLS and SASL settings/],
    ['no TLS', { ...NO_CERTIFICATE, WEIR_KAFKA_CA: '' }, /TLS and SASL settings/],
  ])('explains %s in one line, with no secret', async (_, changes, cause) => {
    const { name, message } = await open(changes).catch((error) => error);
    expect([name, message]).toEqual(['WeirError', expect.stringMatching(cause)]);
    expect(message).not.toMatch(/horse|\n/);
  });

  it('names each right that is missing, and works with the least of them', async () => {
    const namespace = newNamespace();
    const asGuest = () => open({ WEIR_KAFKA_USERNAME: 'guest' }, namespace);
    await expect(asGuest()).rejects.toThrow(/refused to describe \w+\.\w+: .*TOPIC_AUTHORIZATION_FAILED/);
    await allowGuest(AclResourceTypes.TOPIC, `${namespace}.`, ['READ', 'WRITE']);
    await expect(asGuest()).rejects.toThrow(/refused to create .*\.links.*have an administrator create the topics/);

    await open({}, namespace);
    const bus = await asGuest();
    await bus.publish([message('links', 'k', 'a')]);
    const refused = await join(bus);
    await eventually(() => refused.failures[0]?.message).toMatch(
      /refused to serve the group \w+\.crawl.*GROUP_AUTHORIZATION_FAILED/,
    );
    await allowGuest(AclResourceTypes.GROUP, `${namespace}.`, ['READ']);
    await eventually((await join(bus)).texts).toEqual(['a']);
  });
});

describe('kafkaSecurityFromEnv', () => {
  it('leaves TLS off unless it is asked for, or a certificate is given', () => {
    expect(kafkaSecurityFromEnv({})).toEqual({});
    expect(kafkaSecurityFromEnv({ WEIR_KAFKA_TLS: 'false', WEIR_KAFKA_CA: '' })).toEqual({});
    expect(kafkaSecurityFromEnv({ WEIR_KAFKA_TLS: 'TRUE' })).toEqual({ tls: {} });
    expect(kafkaSecurityFromEnv({ WEIR_KAFKA_CA: broker.cert }).tls.ca).toBe(readFileSync(broker.cert, 'utf8'));
  });

  it.each(['\r\n', '\r', '\\n'])('takes %j for a line end', (lineEnd) => {
    const pem = readFileSync(broker.cert, 'utf8');
    expect(kafkaSecurityFromEnv({ WEIR_KAFKA_CA: pem.replaceAll('\n', lineEnd) }).tls.ca).toBe(pem);
  });

  it.each([
    [{ WEIR_KAFKA_TLS: 'maybe' }, 'WEIR_KAFKA_TLS must be true or false'],
    [{ WEIR_KAFKA_TLS: 'false' }, 'WEIR_KAFKA_TLS is off, but'],
    [{ WEIR_KAFKA_CA: `${folder}/absent` }, 'WEIR_KAFKA_CA is neither PEM text nor a readable file (ENOENT)'],
    [{ WEIR_KAFKA_CA: 'package.json' }, 'which is not a PEM file'],
    [{ WEIR_KAFKA_KEY: '' }, 'must be set together'],
    [{ WEIR_KAFKA_KEY: broker.key }, 'are not a usable pair'],
    [{ WEIR_KAFKA_SASL_MECHANISM: 'gssapi' }, 'must be one of plain, scram-sha-256, scram-sha-512'],
    [{ WEIR_KAFKA_PASSWORD: '' }, 'SASL needs both'],
  ])('refuses bad settings, case %#', (changes, cause) => {
    const read = () => kafkaSecurityFromEnv({ ...ENV, ...changes });
    expect(read).toThrow(UsageError);
    expect(read).toThrow(cause);
  });
});
