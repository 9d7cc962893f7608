import { z } from 'zod';

const DURATION_UNITS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const SIZE_UNITS: Record<string, number> = { b: 1, kb: 1024, mb: 1024 ** 2, gb: 1024 ** 3 };
const UNIT_SPELLINGS: [RegExp, string][] = [
  [/^sec(ond)?s?$/, 's'],
  [/^min(ute)?s?$/, 'm'],
  [/^h(ou)?rs?$/, 'h'],
  [/^days?$/, 'd'],
  [/^([kmg])ib$/, '$1b'],
];

/** Adds up text such as `1h 30m`. NaN if any of it is not an amount with one of `units`. */
function measure(text: string, units: Record<string, number>): number {
  let total = 0;
  const rest = text.toLowerCase().replace(/(\d+(?:\.\d+)?)\s*([a-z]+)\s*/g, (_, amount: string, spelling: string) => {
    const unit = UNIT_SPELLINGS.reduce((name, [pattern, short]) => name.replace(pattern, short), spelling);
    total += Number(amount) * (units[unit] ?? Number.NaN);
    return '';
  });
  return rest === '' && text !== '' ? total : Number.NaN;
}

const isNumeral = (value: unknown): value is string =>
  typeof value === 'string' && /^-?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(value.trim());

function amount(units: Record<string, number>, bareUnit: number, expected: string) {
  return z.union([z.string(), z.number()], { error: expected }).transform((value, context) => {
    const bare = typeof value === 'number' || isNumeral(value);
    const total = bare ? Number(value) * bareUnit : measure(String(value).trim(), units);
    if (total > 0 && Number.isFinite(total)) return Math.ceil(total);
    context.issues.push({ code: 'custom', message: expected, input: value });
    return z.NEVER;
  });
}

/** Milliseconds, from text such as `90s` or from a number of seconds. */
export const duration = () => amount(DURATION_UNITS, 1000, 'expected a duration such as 500ms, 30s, 5m, 2h or 7d');

/** Bytes, from text such as `10MB` or from a number of bytes. */
export const size = () => amount(SIZE_UNITS, 1, 'expected a size such as 500KB or 10MB');

// Flags and environment variables bring numbers and switches as text.
const numeric = (schema: z.ZodNumber) =>
  z.preprocess((value: number | string) => (isNumeral(value) ? Number(value) : value), schema);

export function count(least = 0) {
  const error = `expected a whole number of at least ${least}`;
  return numeric(z.number({ error }).int({ error }).min(least, { error }));
}

export function positive() {
  const error = 'expected a number above 0';
  return numeric(z.number({ error }).positive({ error }));
}

export function fraction() {
  const error = 'expected a number from 0 to 1';
  return numeric(z.number({ error }).min(0, { error }).max(1, { error }));
}

const SWITCH_WORDS: Record<string, boolean> = { true: true, yes: true, on: true, false: false, no: false, off: false };

export const toggle = () =>
  z.preprocess(
    (value: boolean | string) => (typeof value === 'string' ? (SWITCH_WORDS[value.toLowerCase()] ?? value) : value),
    z.boolean({ error: 'expected true or false' }),
  );

export const choice = <const Names extends readonly [string, ...string[]]>(...names: Names) =>
  z.enum(names, { error: `expected one of ${names.join(', ')}` });

/** One value stands for a list of one. With `commas`, so does `a,b` for a list of two. */
export function list<Item extends z.ZodType>(item: Item, { commas = false } = {}) {
  const split = (value: unknown) =>
    commas && typeof value === 'string' ? value.split(',').map((part) => part.trim()) : [value];
  return z.preprocess((value: z.input<Item> | z.input<Item>[]) => [value].flat().flatMap(split), z.array(item));
}

export const isMapping = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Joins groups of settings. A later layer's values stand over an earlier one's. */
export function overlay(...layers: unknown[]): Record<string, unknown> {
  const merged: Record<string, unknown> = {};
  for (const [key, value] of layers.filter(isMapping).flatMap((layer) => Object.entries(layer))) {
    merged[key] = isMapping(value) ? overlay(merged[key], value) : value;
  }
  return merged;
}

/** Takes `max-rate` and `max_rate` for `maxRate`, and drops keys with no value. */
export const foldKeys = (mapping: Record<string, unknown>): Record<string, unknown> =>
  Object.fromEntries(
    Object.entries(mapping)
      .filter(([, value]) => value !== null && value !== undefined)
      .map(([key, value]) => [key.replace(/[-_]([a-z])/g, (_, letter: string) => letter.toUpperCase()), value]),
  );

/** A group of settings. An unknown name in it is an error. */
export function section<Fields extends z.ZodRawShape>(fields: Fields) {
  const strict = z.strictObject(fields, {
    error: ({ code }) => (code === 'invalid_type' ? 'expected a group of settings' : undefined),
  });
  return z.preprocess((value: z.input<typeof strict>) => (isMapping(value) ? foldKeys(value) : value), strict);
}
