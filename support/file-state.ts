import { statSync } from 'node:fs';

/** A file's size and time, by which a change shows. Empty if there is no such file. */
export function stateOfFile(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.size} ${stats.mtimeMs}` : '';
}
