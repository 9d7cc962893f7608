import { UsageError } from '../../support/errors.ts';
import { isMapping } from './kinds.ts';

/** Fills in each reference to an environment variable. One may carry a default, after `:-`. */
export const fillVariables = (text: string, env: NodeJS.ProcessEnv): string =>
  text.replace(/\$\{(\w+)(?::-([^}]*))?\}/g, (_, name: string, fallback?: string) => {
    const value = env[name] ?? fallback;
    if (value === undefined)
      throw new UsageError(`the settings use the environment variable ${name}, which is not set`);
    return value;
  });

/** Headers, and the URL and fields of `signIn`, are left as written: they are stored with the job, and may hold secrets. */
export function fillAllButSecrets(value: unknown, env: NodeJS.ProcessEnv, parent = ''): unknown {
  if (typeof value === 'string') return fillVariables(value, env);
  if (Array.isArray(value)) return value.map((item) => fillAllButSecrets(item, env, parent));
  if (!isMapping(value)) return value;
  const isSecret = (key: string) =>
    key === 'headers' || (['url', 'fields'].includes(key) && /^sign[-_]?in$/i.test(parent));
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [key, isSecret(key) ? item : fillAllButSecrets(item, env, key)]),
  );
}
