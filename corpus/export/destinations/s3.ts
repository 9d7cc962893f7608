import { mkdtemp, open, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { escapeUTF8 } from 'entities';
import { WeirError } from '../../../support/errors.ts';
import { type Destination, SCRATCH_PREFIX } from './destination.ts';
import { type S3Request, sendToS3, textsOf } from './s3-client.ts';
import { type S3Place, s3PlaceOf } from './s3-place.ts';

/** S3 takes parts of 5 MiB or more, and 10,000 of them at most. */
const PART_BYTES = 8 * 2 ** 20;
const MAX_PARTS = 10_000;

/** One buffer is used again for each part. An empty file has one empty part. */
async function* partsOf(path: string): AsyncIterable<Buffer<ArrayBuffer>> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const buffer = Buffer.allocUnsafe(Math.max(PART_BYTES, Math.ceil(size / MAX_PARTS)));
    for (let at = 0; at < Math.max(size, 1); at += buffer.length) {
      const { bytesRead } = await file.read(buffer, 0, buffer.length, at);
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

/** False only if the object is missing or empty. A user who may not list the bucket cannot tell. */
export async function mayHoldData(url: string, env: NodeJS.ProcessEnv): Promise<boolean> {
  const place = s3PlaceOf(dirname(url), env);
  const key = place.prefix + basename(url);
  // A key sorts before all others that start with it.
  return sendToS3(place, { method: 'GET', key: '', query: { 'list-type': '2', prefix: key, 'max-keys': '1' } }).then(
    ({ text }) => textsOf(text, 'Key')[0] === key && textsOf(text, 'Size')[0] !== '0',
    (error) => error.status === 403 || Promise.reject(error),
  );
}

/** Every file, however small, is a multipart upload, because such an upload stays unseen until it is completed. */
export async function openS3(place: S3Place): Promise<Destination> {
  const { prefix } = place;
  const scratch = await mkdtemp(join(tmpdir(), SCRATCH_PREFIX));
  const uploads = new Map<string, { uploadId: string; etags: string[] }>();
  const send = (method: S3Request['method'], name: string, query?: S3Request['query'], body?: S3Request['body']) =>
    sendToS3(place, { method, key: prefix + name, query, body });

  async function stage(name: string, path: string): Promise<void> {
    const [uploadId] = textsOf((await send('POST', name, { uploads: '' })).text, 'UploadId');
    if (!uploadId) throw new WeirError(`${place.bucketUrl} did not answer as an S3 server does`);
    const etags: string[] = [];
    uploads.set(name, { uploadId, etags });
    for await (const part of partsOf(path))
      etags.push((await send('PUT', name, { partNumber: String(etags.length + 1), uploadId }, part)).etag);
    await rm(path);
  }

  async function publish(name: string): Promise<void> {
    const { uploadId = '', etags = [] } = uploads.get(name) ?? {};
    const parts = etags.map(
      (etag, index) => `<Part><PartNumber>${index + 1}</PartNumber><ETag>${escapeUTF8(etag)}</ETag></Part>`,
    );
    await send('POST', name, { uploadId }, `<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`);
    uploads.delete(name);
  }

  async function* list(): AsyncIterable<string> {
    let token: string | undefined;
    do {
      const query = { 'list-type': '2', prefix, ...(token && { 'continuation-token': token }) };
      const { text } = await sendToS3(place, { method: 'GET', key: '', query });
      const names = textsOf(text, 'Key').map((key) => key.slice(prefix.length));
      // A key that ends in a slash only stands for a folder.
      yield* names.filter((name) => /^[^.]/.test(name) && !name.endsWith('/'));
      [token] = textsOf(text, 'NextContinuationToken');
    } while (token);
  }

  async function close(): Promise<void> {
    await rm(scratch, { recursive: true, force: true });
    // If the server is down these fail too, and the error worth showing is the first.
    await Promise.allSettled([...uploads].map(([name, { uploadId }]) => send('DELETE', name, { uploadId })));
  }

  const read = (name: string) =>
    send('GET', name).then(
      ({ text }) => text,
      // A user who may not list the bucket gets 403 for a key that is missing.
      (error) => ([403, 404].includes(error.status) ? '' : Promise.reject(error)),
    );
  return { scratch, stage, publish, list, read, remove: async (name) => void (await send('DELETE', name)), close };
}
