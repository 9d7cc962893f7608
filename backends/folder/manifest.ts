import { randomUUID } from 'node:crypto';
import { access, constants, mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { messageOf, UsageError, WeirError } from '../../support/errors.ts';
import { isDiskFull, noRoomLeft } from '../disk-full.ts';
import { refuseNewerFormat } from '../stored-format.ts';

const FOLDER_FORMAT = 1;

const FILE_NAME = 'weir.json';
const versioned = z.object({ format: z.int().positive() });
const manifest = versioned.extend({ namespace: z.string(), id: z.string() });

/** `id` tells this folder from others wherever it is moved. */
export type Manifest = z.infer<typeof manifest>;

/** Undefined when the folder holds no crawl. */
export async function readManifest(folder: string, namespace: string): Promise<Manifest | undefined> {
  const path = join(folder, FILE_NAME);
  const text = await readFile(path, 'utf8').catch((error) =>
    error.code === 'ENOENT' ? undefined : fail(folder, error),
  );
  if (text === undefined) return undefined;
  const found = parse(path, text);
  if (found.namespace !== namespace) {
    throw new UsageError(
      `The data folder ${folder} belongs to the namespace "${found.namespace}", but WEIR_NAMESPACE is "${namespace}".`,
    );
  }
  return found;
}

function parse(path: string, text: string): Manifest {
  try {
    const json: unknown = JSON.parse(text);
    refuseNewerFormat(path, versioned.parse(json).format, FOLDER_FORMAT);
    return manifest.parse(json);
  } catch (error) {
    throw error instanceof WeirError ? error : new WeirError(`${path} is damaged, or is not Weir's.`);
  }
}

/** Only the folder's holder may call this. */
export async function createManifest(folder: string, namespace: string): Promise<Manifest> {
  const created = { format: FOLDER_FORMAT, namespace, id: randomUUID() };
  const path = join(folder, FILE_NAME);
  try {
    await writeFile(`${path}.new`, `${JSON.stringify(created)}\n`, { flush: true });
    await rename(`${path}.new`, path);
    return created;
  } catch (error) {
    return fail(folder, error);
  }
}

export async function ensureWritable(folder: string): Promise<void> {
  try {
    await mkdir(folder, { recursive: true });
    await access(folder, constants.W_OK);
  } catch (error) {
    fail(folder, error);
  }
}

function fail(folder: string, error: unknown): never {
  const message = messageOf(error);
  if (isDiskFull(message)) throw noRoomLeft(folder);
  if (/^(ENOTDIR|EEXIST)/.test(message)) throw new UsageError(`The data folder ${folder} is a file, or lies in one.`);
  throw new WeirError(`Cannot use the data folder ${folder}: ${message.replace(/, \w+ '.*/s, '')}.`);
}
