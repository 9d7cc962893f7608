import { createRequire } from 'node:module';
import avro from 'avsc';

export type Type = avro.Type;
export type Read = (bytes: Buffer, start: number) => unknown;

interface Tap {
  pos: number;
}

/** What avsc's types and resolvers have in common, behind `fromBuffer`. */
interface Readable {
  _read(tap: Tap): unknown;
}

const { Tap }: { Tap: new (bytes: Buffer, start: number) => Tap } = createRequire(import.meta.url)('avsc/lib/utils');

/**
 * avsc looks for the end of the bytes only when it has finished, so ten bytes that announce a billion items would
 * take all the memory there is. Each value uses at least a byte, which bounds the number of reads.
 */
class BoundedTap extends Tap {
  readsLeft: number;

  constructor(bytes: Buffer, start: number) {
    super(bytes, start);
    this.readsLeft = bytes.length;
  }
}

for (const name of ['Boolean', 'Int', 'Long', 'Float', 'Double', 'Fixed'].flatMap((of) => [`read${of}`, `skip${of}`])) {
  const unbounded = Tap.prototype[name];
  Reflect.set(BoundedTap.prototype, name, function (this: BoundedTap, length?: number) {
    if (--this.readsLeft < 0) throw new Error('it is cut short');
    return unbounded.call(this, length);
  });
}

export const compile = (schema: unknown): Type => avro.Type.forSchema(schema as avro.Schema);

function readWith(typeOrResolver: unknown): Read {
  return (bytes, start) => {
    const tap = new BoundedTap(bytes, start);
    const value = (typeOrResolver as Readable)._read(tap);
    if (tap.pos !== bytes.length) throw new Error(tap.pos > bytes.length ? 'it is cut short' : 'bytes are left over');
    return value;
  };
}

/** Names the first field that does not fit the type. */
export function misfitOf(type: Type, value: unknown): string | undefined {
  let misfit: string | undefined;
  type.isValid(value, {
    errorHook: (path, found, expected) => {
      const fault = found === undefined ? 'is missing' : `is not of the type ${expected.name ?? expected.toString()}`;
      misfit ??= `${path.length > 0 ? `the field ${path.join('.')}` : 'the value'} ${fault}`;
    },
  });
  return misfit;
}

/** For schemas that Avro's rules do not join: another record name, or a field that only the writer lets be null. */
function readByFieldName(writer: Type, reader: Type): Read {
  const read = readWith(writer);
  const { RecordType } = avro.types;
  return (bytes, start) => {
    if (!(reader instanceof RecordType)) throw new Error('its schema does not match');
    const written = read(bytes, start) as Record<string, unknown> | null;
    const value = Object.fromEntries(
      reader.fields.map((field) => [field.name, written?.[field.name] ?? field.defaultValue()]),
    );
    const misfit = misfitOf(reader, value);
    if (misfit) throw new Error(misfit);
    return value;
  };
}

/** Reads what was written with one schema as a value of another. */
export function resolve(writer: Type, reader: Type): Read {
  if (writer.equals(reader)) return readWith(reader);
  try {
    return readWith(reader.createResolver(writer));
  } catch {
    return readByFieldName(writer, reader);
  }
}

const scratch = Buffer.allocUnsafeSlow(256 * 1024);

export function write(type: Type, header: Buffer, value: unknown): Buffer {
  // For a value that does not fit, avsc gives the number of missing bytes, negated.
  const end = type.encode(value, scratch, header.length);
  const bytes = Buffer.allocUnsafe(end < 0 ? scratch.length - end : end);
  if (end < 0) type.encode(value, bytes, header.length);
  else scratch.copy(bytes, 0, 0, end);
  bytes.set(header);
  return bytes;
}
