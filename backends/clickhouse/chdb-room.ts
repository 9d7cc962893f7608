// chDB 3.4 reports success for a write that a full disk has cut short. So the room is checked around its writes.
import { randomUUID } from 'node:crypto';
import { open, rm, statfs } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { messageOf } from '../../support/errors.ts';
import { isDiskFull, noRoomLeft } from '../disk-full.ts';

/** Stops the crawl before the disk is really full, which also spares the merges that run in the background. */
const MARGIN_BYTES = 32 * 1024 * 1024;
/** More than the slack in a file's last block. */
const PROBE = Buffer.alloc(64 * 1024, 1);

export async function ensureRoomFor(warehouse: string, bytes: number): Promise<void> {
  const { bavail, bsize, blocks } = await statfs(dirname(warehouse));
  // Some network file systems give no figures.
  if (blocks > 0 && bavail * bsize < MARGIN_BYTES + bytes) throw noRoomLeft(warehouse);
}

/** Throws if the file cannot grow, in which case what was last written to it may be missing. */
export async function ensureFileCanGrow(path: string): Promise<void> {
  const file = await open(path, 'a');
  try {
    const { size } = await file.stat();
    await file.appendFile(PROBE);
    await file.truncate(size);
  } finally {
    await file.close();
  }
}

/** Tries a write, since a quota does not show in the disk's figures. */
export async function ensureRoomRemains(warehouse: string): Promise<void> {
  const probe = join(warehouse, `${randomUUID()}.probe`);
  try {
    await ensureFileCanGrow(probe);
  } catch (error) {
    throw isDiskFull(messageOf(error)) ? noRoomLeft(warehouse) : error;
  } finally {
    await rm(probe, { force: true });
  }
}
