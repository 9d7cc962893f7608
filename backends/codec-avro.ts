import avro from 'avsc';
import { checkBounds } from './avro-bounds.ts';

export type Type = avro.Type;
export type Read = (bytes: Buffer, start: number) => unknown;

/** `named` holds the types that the schema may refer to by name, and gains those that it defines. */
export const compile = (schema: unknown, named: Record<string, Type> = {}): Type =>
  avro.Type.forSchema(schema as avro.Schema, { registry: named });

function readWith(writer: Type, reader = writer): Read {
  const resolver = reader === writer ? undefined : reader.createResolver(writer);
  return (bytes, start) => {
    checkBounds(writer, bytes, start);
    return reader.decode(bytes, start, resolver).value;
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
  if (writer === reader || writer.equals(reader)) return readWith(reader);
  try {
    return readWith(writer, reader);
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
