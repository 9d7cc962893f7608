import { existsSync } from 'node:fs';
import { access, constants, readFile, stat, statfs } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { type Diagnosis, diagnoseRoom, warning } from './diagnosis.ts';

/** Each open request may leave an idle connection beside it, and the back ends need some files too. */
const filesFor = (concurrency: number) => 2 * concurrency + 256;

export async function checkFolder(data: string): Promise<Diagnosis[]> {
  let nearest = resolve(data);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!(await stat(nearest)).isDirectory()) throw new Error(`${nearest} is not a folder.`);
  await access(nearest, constants.W_OK);
  const { bavail, bsize } = await statfs(nearest);
  return [diagnoseRoom(resolve(data), bavail * bsize)];
}

export async function checkOpenFiles(concurrency: number): Promise<Diagnosis[]> {
  const limits = await readFile('/proc/self/limits', 'utf8').catch(() => '');
  const allowed = Number(/^Max open files +(\d+)/m.exec(limits)?.[1] ?? Infinity);
  if (allowed >= filesFor(concurrency)) return [];
  const remedy = `Raise ulimit -n to ${filesFor(concurrency)}, or lower --concurrency.`;
  return [warning(`A process may open ${allowed} files, too few for ${concurrency} requests.`, remedy)];
}
