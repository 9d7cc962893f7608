import { randomBytes, randomUUID } from 'node:crypto';
import { accessSync, constants, mkdirSync } from 'node:fs';
import { type FileHandle, open } from 'node:fs/promises';
import { STATUS_CODES } from 'node:http';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Page } from '../../schemas/records/page.ts';
import { messageOf, UsageError, WeirError } from '../../support/errors.ts';
import { VERSION } from '../../support/version.ts';
import { unpackBody } from '../page-body.ts';
import { CONTEXT_FIELD, writeContext } from './context.ts';
import { digestOf } from './digest.ts';

/** The body is stored decoded, so these would misdescribe it. Common Crawl sets them aside in the same way. */
const OF_THE_WIRE = new Set(['content-encoding', 'transfer-encoding', 'content-length']);

const headOf = (firstLine: string, fields: string[][]) =>
  Buffer.from(`${[firstLine, ...fields.map((field) => field.join(': '))].join('\r\n')}\r\n\r\n`, 'latin1');

/** Each record is a gzip member of its own, so that a reader can start at any of them. */
function pack(fields: Record<string, string>, block: Buffer): Promise<Buffer> {
  const all = {
    ...fields,
    'WARC-Record-ID': `<urn:uuid:${randomUUID()}>`,
    'WARC-Block-Digest': digestOf(block),
    'Content-Length': String(block.length),
  };
  return promisify(gzip)(Buffer.concat([headOf('WARC/1.1', Object.entries(all)), block, Buffer.from('\r\n\r\n')]));
}

function responseRecord(page: Page): Promise<Buffer> {
  const body = unpackBody(page.body);
  const headers = Object.entries(page.headers)
    // A session's cookie is a secret.
    .filter(([name]) => name !== 'set-cookie')
    .flatMap(([name, values]) =>
      values.split('\n').map((value) => [OF_THE_WIRE.has(name) ? `x-crawler-${name}` : name, value]),
    );
  const statusLine = `HTTP/1.1 ${page.status} ${STATUS_CODES[page.status] ?? ''}`;
  const fields = {
    'WARC-Type': 'response',
    'WARC-Target-URI': page.url,
    'WARC-Date': new Date(page.fetched_at).toISOString(),
    'WARC-Payload-Digest': digestOf(body),
    'Content-Type': 'application/http; msgtype=response',
    [CONTEXT_FIELD]: writeContext(page),
  };
  return pack(fields, Buffer.concat([headOf(statusLine, [...headers, ['content-length', String(body.length)]]), body]));
}

function infoRecord(name: string, date: string): Promise<Buffer> {
  const fields = {
    'WARC-Type': 'warcinfo',
    'WARC-Date': date,
    'WARC-Filename': name,
    'Content-Type': 'application/warc-fields',
  };
  return pack(fields, Buffer.from(`software: weir/${VERSION}\r\nformat: WARC File Format 1.1\r\n`));
}

/** Appends pages to WARC files in a folder, which several workers may share. */
export class Archive {
  readonly #folder: string;
  readonly #maxFileBytes: number;
  #file?: { handle: FileHandle; bytes: number };
  #lastWrite: Promise<unknown> = Promise.resolve();

  constructor(folder: string, maxFileBytes: number) {
    this.#folder = folder;
    this.#maxFileBytes = maxFileBytes;
    try {
      mkdirSync(folder, { recursive: true });
      accessSync(folder, constants.W_OK);
    } catch (error) {
      throw new UsageError(`cannot write archives to ${folder}: ${messageOf(error)}`);
    }
  }

  /** Resolves when the pages are on disk. Calls resolve in the order that they were made, which is the file's. */
  add(pages: Page[]): Promise<void> {
    const written = Promise.all([Promise.all(pages.map(responseRecord)), this.#lastWrite]).then(([records]) =>
      this.#append(records).catch((error) => {
        throw new WeirError(`cannot write an archive in ${this.#folder}: ${messageOf(error)}`);
      }),
    );
    this.#lastWrite = written;
    return written;
  }

  async close(): Promise<void> {
    await this.#lastWrite.catch(() => {});
    await this.#file?.handle.close();
  }

  async #append(records: Buffer[]): Promise<void> {
    if (records.length === 0) return;
    if (!this.#file || this.#file.bytes >= this.#maxFileBytes) {
      await this.#file?.handle.close();
      const date = new Date().toISOString();
      const name = `weir-${date.replace(/\D/g, '')}-${randomBytes(4).toString('hex')}.warc.gz`;
      this.#file = { handle: await open(join(this.#folder, name), 'ax'), bytes: 0 };
      records.unshift(await infoRecord(name, date));
    }
    const bytes = Buffer.concat(records);
    await this.#file.handle.appendFile(bytes);
    await this.#file.handle.datasync();
    this.#file.bytes += bytes.length;
  }
}
