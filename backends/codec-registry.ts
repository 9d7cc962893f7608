import { setTimeout as sleep } from 'node:timers/promises';
import { type COMPATIBILITY, SchemaRegistry, SchemaType } from '@kafkajs/confluent-schema-registry';
import { messageOf, UsageError, WeirError } from '../support/errors.ts';
import type { Log } from '../support/log.ts';
import { compile, type Type } from './codec-avro.ts';

const REQUEST_TIMEOUT_MS = 5000;
const RETRY_MS = 500;
const REGISTER_ATTEMPTS = 5;

/** The client gives an HTTP status for every failed request, and 400 when there was no answer. */
const statusOf = (error: unknown) => (error instanceof Error && 'status' in error ? error.status : undefined);
const causeOf = (error: unknown) =>
  messageOf(error)
    .replace(/^weir - (Error, status 400: )?/, '')
    .split('\n')[0];

export function parseRegistryUrl(text: string) {
  try {
    const { protocol, origin, pathname, username, password } = new URL(text);
    const auth = username
      ? { username: decodeURIComponent(username), password: decodeURIComponent(password) }
      : undefined;
    if (/^https?:$/.test(protocol)) return { host: origin + pathname.replace(/\/+$/, ''), auth };
  } catch {
    // Reported below, without the text, which may hold a password.
  }
  throw new UsageError('WEIR_SCHEMA_REGISTRY must be an http or https URL, with any credentials percent-encoded.');
}

/** A schema registry with Confluent's REST API. */
export class Registry {
  readonly #client: SchemaRegistry;
  readonly #host: string;
  readonly #log: Log;
  #isDown = false;

  constructor(url: string, log: Log) {
    const { host, auth } = parseRegistryUrl(url);
    this.#host = host;
    this.#log = log;
    this.#client = new SchemaRegistry({
      host,
      auth,
      clientId: 'weir',
      retry: { retries: 0 },
      middlewares: [
        () => ({ prepareRequest: async (next) => (await next()).enhance({ timeout: REQUEST_TIMEOUT_MS }) }),
      ],
    });
  }

  /** Tries again after a server's error, which a registry may give when workers start together. */
  async idOf(subject: string, schema: unknown): Promise<number> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#findOrRegister(subject, schema);
      } catch (error) {
        const isServerError = Number(statusOf(error)) >= 500;
        if (!isServerError || attempt === REGISTER_ATTEMPTS) {
          throw new WeirError(
            `Cannot register ${subject} with the schema registry at ${this.#host}: ${causeOf(error)}`,
          );
        }
        await sleep(RETRY_MS * (0.5 + Math.random()));
      }
    }
  }

  /** Looks first, so that read-only credentials do for a schema that is already there. */
  #findOrRegister(subject: string, schema: unknown): Promise<number> {
    const text = { type: SchemaType.AVRO, schema: JSON.stringify(schema) } as const;
    const register = async (compatibility?: COMPATIBILITY) =>
      (await this.#client.register(text, { subject, compatibility })).id;
    return this.#client.getRegistryIdBySchema(subject, text).catch(() =>
      register().catch((error) => {
        // The client refuses unless it is told the subject's level, which is the registry's business, not Weir's.
        const [, level] = /^Compatibility does not match .* != (\w+)\)$/.exec(messageOf(error)) ?? [];
        if (!level) throw error;
        return register(level as COMPATIBILITY);
      }),
    );
  }

  /** Waits out an outage. It fails only if the fault is the record's: an unknown id, or a schema that is not Avro. */
  async schemaOf(id: number): Promise<Type> {
    for (;;) {
      try {
        const schema = await this.#client.getSchema(id);
        if (this.#isDown) this.#log.info('The schema registry is available again.');
        this.#isDown = false;
        if (!('typeName' in schema)) throw new Error('it is not Avro');
        return compile(JSON.parse(JSON.stringify(schema)));
      } catch (error) {
        if (statusOf(error) === 404) throw new Error(`the registry has no schema ${id}`);
        if (statusOf(error) === undefined) throw new Error(`schema ${id} is unusable: ${causeOf(error)}`);
        if (!this.#isDown) {
          this.#log.warn(
            `The schema registry at ${this.#host} is unavailable (${causeOf(error)}). Records wait for it.`,
          );
        }
        this.#isDown = true;
        await sleep(RETRY_MS, undefined, { ref: false });
      }
    }
  }
}
