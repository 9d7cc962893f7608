import type { Shape } from '../schemas/avro.ts';
import { messageOf, WeirError } from '../support/errors.ts';
import { type Log, silentLog } from '../support/log.ts';
import { compile, misfitOf, type Read, resolve, type Type, write } from './codec-avro.ts';
import { Registry, type RegistryError } from './codec-registry.ts';

export interface CodecTopic<Value> {
  name: string;
  shape: Shape<Value>;
  /** Former schemas, oldest first. Versions count from 1, and `shape` is the last. */
  earlier?: readonly Shape<unknown>[];
}

export interface Codec {
  readonly hasRegistry: boolean;
  /** Registers the schemas, which must be done before `encode` when there is a registry. */
  prepare(topics: readonly CodecTopic<unknown>[]): Promise<void>;
  encode<Value>(topic: CodecTopic<Value>, value: Value): Buffer;
  /** A promise only when the writer's schema must be fetched. Bad bytes are a WeirError. */
  decode<Value>(topic: CodecTopic<Value>, bytes: Buffer): Value | Promise<Value>;
}

/** The record is sound, and a newer Weir could read it. */
export class NewerFormatError extends WeirError {
  override name = 'NewerFormatError';
}

/** The record may be sound, and a worker that can get its schema from the registry could read it. */
export class NoRegistryError extends WeirError {
  override name = 'NoRegistryError';
}

/** Weir's own framing: this byte, then the schema's version. */
const OWN_MAGIC = 0xc7;
const OWN_HEADER_BYTES = 2;
/** Confluent's framing: this byte, then the schema's id in four. */
const CONFLUENT_MAGIC = 0;
const CONFLUENT_HEADER_BYTES = 5;

/** Many records share a schema, and the registry should not be asked again for each. */
const REFUSAL_KEPT_MS = 10_000;

interface Format {
  type: Type;
  header?: Buffer;
  /** The reader of version N is at N - 1, once a record has needed it. */
  byVersion: Read[];
  byId: Map<number, Read | Promise<Read>>;
}

const malformed = (topic: string, cause: unknown) =>
  new WeirError(`A record of ${topic} is malformed: ${messageOf(cause)}.`);

class AvroCodec implements Codec {
  readonly hasRegistry: boolean;
  readonly #namespace: string;
  readonly #registry?: Registry;
  readonly #formats = new Map<string, Format>();

  constructor(namespace: string, registry?: Registry) {
    this.hasRegistry = registry !== undefined;
    this.#namespace = namespace;
    this.#registry = registry;
  }

  async prepare(topics: readonly CodecTopic<unknown>[]): Promise<void> {
    if (!this.#registry) return;
    for (const topic of topics) {
      const format = this.#formatOf(topic);
      const id = await this.#registry.idOf(`${this.#namespace}.${topic.name}-value`, topic.shape.schema);
      format.header = Buffer.alloc(CONFLUENT_HEADER_BYTES, CONFLUENT_MAGIC);
      format.header.writeInt32BE(id, 1);
      format.byId.set(id, resolve(format.type, format.type));
    }
  }

  encode<Value>(topic: CodecTopic<Value>, value: Value): Buffer {
    const { type, header } = this.#formatOf(topic);
    if (!header) throw new Error(`The schema of ${topic.name} has not been prepared.`);
    try {
      return write(type, header, value);
    } catch (error) {
      throw new WeirError(`A record does not fit ${topic.name}: ${misfitOf(type, value) ?? messageOf(error)}.`);
    }
  }

  decode<Value>(topic: CodecTopic<Value>, bytes: Buffer): Value | Promise<Value> {
    const start = bytes[0] === OWN_MAGIC ? OWN_HEADER_BYTES : CONFLUENT_HEADER_BYTES;
    const finish = (read: Read) => {
      try {
        return read(bytes, start) as Value;
      } catch (error) {
        throw malformed(topic.name, error);
      }
    };
    if (bytes.length < start || (bytes[0] !== OWN_MAGIC && bytes[0] !== CONFLUENT_MAGIC)) {
      throw malformed(topic.name, 'it has no Avro header');
    }
    const read =
      bytes[0] === OWN_MAGIC
        ? this.#readerOfVersion(topic, bytes.readUInt8(1))
        : this.#readerOfId(topic, bytes.readInt32BE(1));
    return read instanceof Promise ? read.then(finish) : finish(read);
  }

  #formatOf({ name, shape, earlier = [] }: CodecTopic<unknown>): Format {
    let format = this.#formats.get(name);
    if (!format) {
      const type = compile(shape.schema);
      const header = this.#registry ? undefined : Buffer.of(OWN_MAGIC, earlier.length + 1);
      format = { type, header, byVersion: [], byId: new Map() };
      this.#formats.set(name, format);
    }
    return format;
  }

  #readerOfVersion(topic: CodecTopic<unknown>, version: number): Read {
    const { type, byVersion } = this.#formatOf(topic);
    const known = byVersion[version - 1];
    if (known) return known;
    const { name, earlier = [] } = topic;
    if (version === 0) throw malformed(name, 'its schema version is 0');
    if (version > earlier.length + 1) {
      throw new NewerFormatError(
        `A record of ${name} has schema version ${version}, and this Weir knows up to ${earlier.length + 1}. Upgrade Weir.`,
      );
    }
    const former = earlier[version - 1];
    const read = resolve(former ? compile(former.schema) : type, type);
    byVersion[version - 1] = read;
    return read;
  }

  #readerOfId(topic: CodecTopic<unknown>, id: number): Read | Promise<Read> {
    const { type, byId } = this.#formatOf(topic);
    const known = byId.get(id);
    if (known) return known;
    if (!this.#registry) {
      throw new NoRegistryError(`A record of ${topic.name} names schema ${id}, but WEIR_SCHEMA_REGISTRY is not set.`);
    }
    if (id < 0) throw malformed(topic.name, 'its schema id is negative');
    const fetching = this.#registry.schemaOf(id).then(
      (writer) => {
        const read = resolve(writer, type);
        byId.set(id, read);
        return read;
      },
      (error: RegistryError) => {
        const isRefused = error.status !== undefined && error.status !== 404;
        if (!isRefused) {
          byId.delete(id);
          const cause = error.status
            ? `the registry has no schema ${id}`
            : `schema ${id} is unusable: ${error.message}`;
          throw malformed(topic.name, cause);
        }
        setTimeout(() => byId.delete(id), REFUSAL_KEPT_MS).unref();
        throw new NoRegistryError(`The registry refuses schema ${id}, of a record of ${topic.name}: ${error.message}.`);
      },
    );
    byId.set(id, fetching);
    return fetching;
  }
}

/** `registryUrl` may hold credentials. `log` hears of the registry's outages. */
export async function openCodec(options: { namespace: string; registryUrl?: string; log?: Log }): Promise<Codec> {
  const { namespace, registryUrl, log = silentLog } = options;
  const registry = registryUrl ? new Registry(registryUrl, log) : undefined;
  return new AvroCodec(namespace, registry);
}
