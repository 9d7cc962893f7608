import parseJsonPath from 'jsonpath-rfc9535/parser';
import { z } from 'zod';
import { flags } from './flags.ts';
import { KEEP_SECRET_OUT } from './headers.ts';
import { fromRoot, validAs } from './items.ts';
import { choice, list, section } from './kinds.ts';

const SECRET_FIELD = /^p$|^pin$|pass|pwd?$|secret|token|key/i;

const NO_DEFAULT = "a job's settings are stored, so a secret's variable may have no default";

const hasDefault = (value: unknown): boolean => /\$\{\w+:-[^}]/.test(String(value));
const isFromEnvironment = (value: unknown): boolean => String(value).includes('${') && !hasDefault(value);
const messageFor = (...values: unknown[]): string => (values.some(hasDefault) ? NO_DEFAULT : KEEP_SECRET_OUT);

/** Values keep their references to environment variables, which each worker fills in. */
const fields = z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])).check(({ value, issues }) => {
  const exposed = Object.keys(value).filter((name) => SECRET_FIELD.test(name) && !isFromEnvironment(value[name]));
  for (const name of exposed)
    issues.push({ code: 'custom', message: messageFor(value[name]), path: [name], input: undefined });
  // A password's field may be called anything.
  if (exposed.length === 0 && !Object.values(value).some(isFromEnvironment))
    issues.push({ code: 'custom', message: messageFor(...Object.values(value)), input: undefined });
});

const url = z.string().check(({ value, issues }) => {
  const parsed = URL.parse(value);
  const hasVariable = value.includes('${');
  const message = hasVariable
    ? 'this URL is stored and logged, so it takes no environment variable: put the secret in fields'
    : 'expected an http or https URL with no password in it';
  if (hasVariable || !parsed || !/^https?:$/.test(parsed.protocol) || parsed.password)
    issues.push({ code: 'custom', message, input: undefined });
});

const signIn = section({
  url,
  fields,
  send: choice('form', 'json').prefault('form'),
  token: validAs('a JSON path', (path) => parseJsonPath(fromRoot(path))).optional(),
});

export const accountFields = {
  cookies: z
    .string()
    .min(1)
    .optional()
    .describe("The path of a browser's [cookies.txt](accounts.md#cookies-from-a-browser), on each worker that fetches.")
    .register(flags, { group: 'Requests', value: 'file' }),
  signIn: list(signIn)
    .refine(
      (all) => new Set(all.map((each) => URL.parse(each.url)?.origin)).size === all.length,
      'expected one for each origin',
    )
    .prefault([])
    .describe('The [sign-in request](accounts.md) of each site that you have an account on.'),
  signedInText: list(z.string().min(1))
    .prefault([])
    .describe('Text that pages have only while [the session lasts](accounts.md#when-the-session-ends).'),
  signedOutText: list(z.string().min(1)).prefault([]).describe('Text that pages have only once the session has ended.'),
};

export type SignIn = z.output<typeof signIn>;

export const hasAccounts = (settings: { cookies?: string; signIn: SignIn[] }): boolean =>
  settings.cookies !== undefined || settings.signIn.length > 0;
