import type { FileHandle } from 'node:fs/promises';
import { createInflateRaw } from 'node:zlib';
import { crc32 } from '@node-rs/crc32';
import { messageOf } from '../../support/errors.ts';

const CHUNK_BYTES = 64 * 1024;
const GZIP_START = Buffer.from([0x1f, 0x8b, 0x08]);
const [HAS_CRC, HAS_EXTRA, HAS_NAME, HAS_COMMENT] = [2, 4, 8, 16];
const TRAILER_BYTES = 8;

/** A piece of a file's content, or word that some is missing here. `offset` is where in the file it came from. */
export type Piece = { offset: number } & ({ bytes: Buffer } | { damage: string });

async function readAt(file: FileHandle, position: number, length = CHUNK_BYTES): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

function headerLength(head: Buffer): number {
  if (head.length < 12 || !head.subarray(0, 3).equals(GZIP_START)) throw new Error('no gzip header');
  const flags = head.readUInt8(3);
  let length = flags & HAS_EXTRA ? 12 + head.readUInt16LE(10) : 10;
  for (const text of [HAS_NAME, HAS_COMMENT]) if (flags & text) length = head.indexOf(0, length) + 1;
  return length + (flags & HAS_CRC ? 2 : 0);
}

/** Yields one gzip member's content, and returns where the next starts. Its end is held back until its checksum is right. */
async function* inflateMember(file: FileHandle, offset: number): AsyncGenerator<Piece, number> {
  const head = await readAt(file, offset);
  const start = offset + headerLength(head);
  const inflater = createInflateRaw({ chunkSize: CHUNK_BYTES });
  const feed = (input: Buffer, fedTo: number) => {
    if (input.length === 0) return void inflater.end();
    inflater.write(input, () => {
      // Input that is left over lies past the member's end.
      if (inflater.destroyed || start + inflater.bytesWritten < fedTo) return;
      readAt(file, fedTo).then(
        (next) => inflater.destroyed || feed(next, fedTo + next.length),
        (error) => inflater.destroy(error),
      );
    });
  };
  feed(head.subarray(start - offset), offset + head.length);

  let checksum = 0;
  let held: Buffer | undefined;
  for await (const bytes of inflater) {
    if (held) yield { offset, bytes: held };
    held = bytes;
    checksum = crc32(bytes, checksum);
  }
  const end = start + inflater.bytesWritten;
  const trailer = await readAt(file, end, TRAILER_BYTES);
  if (trailer.length < TRAILER_BYTES) throw new Error('unexpected end of file');
  if (trailer.readUInt32LE() !== checksum) throw new Error('wrong checksum');
  if (held) yield { offset, bytes: held };
  return end + TRAILER_BYTES;
}

async function nextMember(file: FileHandle, from: number, size: number): Promise<number> {
  for (let position = from; position < size; position += CHUNK_BYTES - GZIP_START.length) {
    const found = (await readAt(file, position)).indexOf(GZIP_START);
    if (found >= 0) return position + found;
  }
  return size;
}

/** A file's content, gzipped or not. Where Node's gunzip would give up, this goes on at the next member. */
export async function* unpack(file: FileHandle, isGzipped: boolean): AsyncIterable<Piece> {
  const { size } = await file.stat();
  for (let offset = 0; offset < size; ) {
    if (!isGzipped) {
      yield { offset, bytes: await readAt(file, offset) };
      offset += CHUNK_BYTES;
      continue;
    }
    try {
      offset = yield* inflateMember(file, offset);
    } catch (error) {
      if (error instanceof Error && 'syscall' in error) throw error;
      yield { offset, damage: `its gzip data is damaged (${messageOf(error)})` };
      offset = await nextMember(file, offset + 1, size);
    }
  }
}
