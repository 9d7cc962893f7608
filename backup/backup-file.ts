/**
 * A backup is a signature, a format number and then blocks. Each block is its packed length, a checksum, its kind and its
 * deflated Avro. The checksum also covers the one before it, so a block that is lost or out of place shows too.
 */
import { createHash, randomUUID } from 'node:crypto';
import { type FileHandle, open, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { deflateRaw, inflateRaw } from 'node:zlib';
import { compile } from '../backends/codec-avro.ts';
import { refuseNewerFormat } from '../backends/stored-format.ts';
import { messageOf, UsageError, WeirError } from '../support/errors.ts';
import { formatCount } from '../support/format.ts';
import { type Block, type Content, FORMAT, type Kind, SHAPES } from './blocks.ts';

const SIGNATURE = Buffer.from('weir-backup\n');
const NUMBER_BYTES = 4;
const PREAMBLE_BYTES = SIGNATURE.length + NUMBER_BYTES;
const HEAD_BYTES = NUMBER_BYTES + 32;
/** Far more than any block holds. It keeps a damaged length from taking all memory. */
const MAX_BLOCK_BYTES = 256 * 1024 * 1024;
/** The default level makes the file a little smaller, in twice the time. */
const DEFLATE_LEVEL = 3;

const KINDS = Object.keys(SHAPES) as Kind[];
const TYPES = new Map(KINDS.map((kind) => [kind, compile(SHAPES[kind].schema)]));

const checksumOf = (previous: Buffer, body: Buffer): Buffer =>
  createHash('sha256').update(previous).update(body).digest();

function numberOf(value: number): Buffer {
  const bytes = Buffer.alloc(NUMBER_BYTES);
  bytes.writeUInt32BE(value);
  return bytes;
}

/** Node ends its message with the call and the path. */
const causeOf = (error: unknown): string => messageOf(error).replace(/, \w+( '.*)?$/s, '');

async function* bytesOf(blocks: AsyncIterable<Block>): AsyncGenerator<Buffer> {
  let checksum: Buffer = Buffer.concat([SIGNATURE, numberOf(FORMAT)]);
  yield checksum;
  for await (const block of blocks) {
    const avro = TYPES.get(block.kind)?.toBuffer(block) as Buffer;
    const packed = await promisify(deflateRaw)(avro, { level: DEFLATE_LEVEL, maxOutputLength: MAX_BLOCK_BYTES - 1 });
    const body = Buffer.concat([Buffer.of(KINDS.indexOf(block.kind)), packed]);
    checksum = checksumOf(checksum, body);
    yield Buffer.concat([numberOf(body.length), checksum, body]);
  }
}

/** The file appears, or replaces an earlier one, only once it is whole and on the disk. */
export async function writeBackup(path: string, blocks: AsyncIterable<Block>): Promise<void> {
  if ((await stat(path).catch(() => undefined))?.isFile() === false)
    throw new UsageError(`Cannot write ${path}: it is not a plain file.`);
  const fail = (error: unknown): never => {
    throw new WeirError(`Cannot write ${path}: ${causeOf(error)}.`);
  };
  const draft = join(dirname(path), `.${basename(path)}.${randomUUID().slice(0, 8)}.partial`);
  const file = await open(draft, 'wx', 0o600).catch(fail);
  try {
    for await (const bytes of bytesOf(blocks)) await file.appendFile(bytes).catch(fail);
    await file.sync().catch(fail);
    await rename(draft, path).catch(fail);
  } finally {
    await file.close();
    await rm(draft, { force: true });
  }
}

/** A backup whose checksums have all been verified. */
export interface Backup {
  header: Content<'header'>;
  end: Content<'end'>;
  bytes: number;
  /** Reads the file again, and verifies it again. */
  blocks(): AsyncIterable<Block>;
}

interface PackedBlock {
  kind: Kind;
  packed: Buffer;
}

async function* packedBlocksOf(file: FileHandle, path: string): AsyncGenerator<PackedBlock> {
  const { size } = await file.stat();
  let at = 0;
  const damaged = (from: number) =>
    new WeirError(`${path} is damaged: the block at byte ${formatCount(from)} fails its checksum.`);
  async function take(length: number): Promise<Buffer> {
    if (at + length > size)
      throw new WeirError(
        `${path} is cut short or damaged: it ends at byte ${formatCount(size)}, before its last block.`,
      );
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, at);
    at += length;
    return buffer;
  }

  const start = await take(Math.min(size, SIGNATURE.length));
  if (size === 0) throw new WeirError(`${path} is empty.`);
  if (!start.equals(SIGNATURE.subarray(0, size)))
    throw new WeirError(`${path} is not a backup that weir backup wrote. If it was compressed since, unpack it first.`);
  let checksum: Buffer = Buffer.concat([start, await take(NUMBER_BYTES)]);
  refuseNewerFormat(`${path} is damaged, or`, checksum.readUInt32BE(PREAMBLE_BYTES - NUMBER_BYTES), FORMAT);
  for (let kind: Kind | undefined; kind !== 'end'; ) {
    const from = at;
    const head = await take(HEAD_BYTES);
    if (head.readUInt32BE() > MAX_BLOCK_BYTES) throw damaged(from);
    const body = await take(head.readUInt32BE());
    checksum = checksumOf(checksum, body);
    kind = KINDS[body[0] ?? -1];
    if (!kind || !checksum.equals(head.subarray(NUMBER_BYTES))) throw damaged(from);
    yield { kind, packed: body.subarray(1) };
  }
  if (at < size) throw new WeirError(`${path} is damaged: it goes on after its last block.`);
}

const unpack = async ({ kind, packed }: PackedBlock): Promise<Block> => ({
  ...TYPES.get(kind)?.fromBuffer(await promisify(inflateRaw)(packed)),
  kind,
});

/** Verifies the whole file, and keeps it open for `use`. */
export async function withBackup<Result>(path: string, use: (backup: Backup) => Promise<Result>): Promise<Result> {
  const fail = (error: unknown): never => {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`);
  };
  const found = await stat(path).catch(fail);
  if (!found.isFile()) throw new UsageError(`Cannot read ${path}: a backup is read twice, so it must be a plain file.`);
  const file = await open(path).catch(fail);
  try {
    const edges: Block[] = [];
    for await (const block of packedBlocksOf(file, path))
      if (block.kind === 'header' || block.kind === 'end') edges.push(await unpack(block));
    const [header, end] = edges;
    if (header?.kind !== 'header' || end?.kind !== 'end') throw new WeirError(`${path} is damaged: it has no header.`);
    async function* blocks() {
      for await (const block of packedBlocksOf(file, path)) yield await unpack(block);
    }
    return await use({ header, end, bytes: found.size, blocks });
  } finally {
    await file.close();
  }
}
