import { readFileSync } from 'node:fs';
import { messageOf, UsageError } from '../support/errors.ts';

export const TLS_PARAMETERS = ['ca', 'cert', 'key'] as const;

export type TlsFiles = Partial<Record<(typeof TLS_PARAMETERS)[number], Buffer>>;

/** Reads the PEM files that the query of the URL in `variable` names. */
export function readTlsFiles(variable: string, query: URLSearchParams): TlsFiles {
  const files: TlsFiles = {};
  for (const name of TLS_PARAMETERS) {
    const path = query.get(name);
    try {
      if (path !== null) files[name] = readFileSync(path);
    } catch (error) {
      throw new UsageError(`Cannot read the "${name}" file of ${variable}: ${messageOf(error)}`);
    }
  }
  return files;
}
