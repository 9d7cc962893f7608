import { z } from 'zod';

const HEADER_NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const HEADER_VALUE = /^[\t\x20-\x7e]*$/;
const SECRET_NAME = /authorization|cookie|key|token|secret|password/i;
const OWN_HEADERS = new Set([
  'host',
  'user-agent',
  'connection',
  'content-length',
  'transfer-encoding',
  'accept-encoding',
]);

export const KEEP_SECRET_OUT =
  "a job's settings are stored, so put the secret in an environment variable and write its name as $" + '{NAME}';

/** A header that may hold a secret. Any value from the environment counts, whatever the header is called. */
export const isCredential = (name: string, value: string): boolean => SECRET_NAME.test(name) || value.includes('${');

function problemWith(name: string, value: string): string | undefined {
  if (!HEADER_NAME.test(name)) return 'not a header name';
  if (OWN_HEADERS.has(name.toLowerCase())) return 'Weir sets this header itself';
  if (!HEADER_VALUE.test(value)) return 'expected printable ASCII on one line';
  if (SECRET_NAME.test(name) && !value.includes('${')) return KEEP_SECRET_OUT;
  return undefined;
}

export const headerValue = () => z.string().trim().min(1).regex(HEADER_VALUE, 'expected printable ASCII on one line');

/** Values keep their references to environment variables, which each worker fills in. */
export const headers = () =>
  z.record(z.string(), z.union([z.string(), z.number().transform(String)])).check(({ value, issues }) => {
    for (const [name, text] of Object.entries(value)) {
      const message = problemWith(name, text);
      if (message) issues.push({ code: 'custom', message, path: [name], input: undefined });
    }
  });
