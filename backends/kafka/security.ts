import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContextOptions } from 'node:tls';
import { messageOf, UsageError } from '../../support/errors.ts';
import type { Env } from '../environment.ts';

const MECHANISMS = ['plain', 'scram-sha-256', 'scram-sha-512'] as const;

export interface KafkaSecurity {
  /** Present when TLS is on. The broker's certificate and name are always checked. */
  tls?: Pick<SecureContextOptions, 'ca' | 'cert' | 'key'>;
  sasl?: { mechanism: (typeof MECHANISMS)[number]; username: string; password: string };
}

/** OpenSSL needs real line feeds, which a variable or an old editor may have spelled otherwise. */
const withLineFeeds = (pem: string) => pem.replace(/\r\n?|\\n/g, '\n');

/** A variable holds PEM text, or the path of a file that does. */
function readPem(env: Env, name: string): string | undefined {
  const value = env[name];
  if (!value) return undefined;
  if (value.includes('-----BEGIN ')) return withLineFeeds(value);
  let text: string;
  try {
    text = readFileSync(value, 'utf8');
  } catch (error) {
    // The value stays out of the message: it may be a key that has lost its first line.
    throw new UsageError(`${name} is neither PEM text nor a readable file (${(error as NodeJS.ErrnoException).code}).`);
  }
  if (!text.includes('-----BEGIN ')) throw new UsageError(`${name} names ${value}, which is not a PEM file.`);
  return withLineFeeds(text);
}

function tlsFromEnv(env: Env): KafkaSecurity['tls'] {
  const setting = env.WEIR_KAFKA_TLS?.toLowerCase() ?? '';
  const isOn = ['true', '1', 'yes', 'on'].includes(setting);
  const isOff = ['false', '0', 'no', 'off'].includes(setting);
  if (setting && !isOn && !isOff) throw new UsageError(`WEIR_KAFKA_TLS must be true or false, not "${setting}".`);

  const [ca, cert, key] = ['WEIR_KAFKA_CA', 'WEIR_KAFKA_CERT', 'WEIR_KAFKA_KEY'].map((name) => readPem(env, name));
  if (!ca && !cert && !key) return isOn ? {} : undefined;
  if (isOff) throw new UsageError('WEIR_KAFKA_TLS is off, but a certificate for Kafka is set.');
  if (!cert !== !key) throw new UsageError('WEIR_KAFKA_CERT and WEIR_KAFKA_KEY must be set together.');
  try {
    createSecureContext({ cert, key });
  } catch (error) {
    throw new UsageError(`WEIR_KAFKA_CERT and WEIR_KAFKA_KEY are not a usable pair: ${messageOf(error)}`);
  }
  return { ca, cert, key };
}

function saslFromEnv(env: Env): KafkaSecurity['sasl'] {
  const { WEIR_KAFKA_SASL_MECHANISM: named, WEIR_KAFKA_USERNAME: username, WEIR_KAFKA_PASSWORD: password } = env;
  if (!named && !username && !password) return undefined;
  const mechanism = MECHANISMS.find((known) => known === named?.toLowerCase());
  if (!mechanism) throw new UsageError(`WEIR_KAFKA_SASL_MECHANISM must be one of ${MECHANISMS.join(', ')}.`);
  if (!username || !password) throw new UsageError('SASL needs both WEIR_KAFKA_USERNAME and WEIR_KAFKA_PASSWORD.');
  return { mechanism, username, password };
}

export const kafkaSecurityFromEnv = (env: Env): KafkaSecurity => ({ tls: tlsFromEnv(env), sasl: saslFromEnv(env) });
