import { parseRegistryUrl } from '../codec-registry.ts';
import { type Diagnosis, ok } from './diagnosis.ts';

const TIMEOUT_MS = 5000;

export async function checkRegistry(url: string): Promise<Diagnosis[]> {
  const { host, auth } = parseRegistryUrl(url);
  const headers = auth && {
    authorization: `Basic ${Buffer.from(`${auth.username}:${auth.password}`).toString('base64')}`,
  };
  const response = await fetch(`${host}/subjects`, { headers, signal: AbortSignal.timeout(TIMEOUT_MS) }).catch(
    (error: Error) => Promise.reject(error.cause ?? error),
  );
  await response.body?.cancel();
  if (!response.ok) throw new Error(`${host}/subjects answers with status ${response.status}.`);
  return [ok(`${host} answers.`)];
}
