/** A Buffer reaches another thread as a plain Uint8Array. This turns a record's own fields back, with no copy. */
export function withBuffers<Value>(record: Value): Value {
  const fields = record as Record<string, unknown>;
  for (const name in fields) {
    const field = fields[name];
    if (field instanceof Uint8Array) fields[name] = Buffer.from(field.buffer, field.byteOffset, field.byteLength);
  }
  return record;
}
