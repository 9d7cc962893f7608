import { closest, distance } from 'fastest-levenshtein';
import type { z } from 'zod';
import { UsageError } from '../../support/errors.ts';
import { catalogueOf } from './catalogue.ts';

const MAY_BE_SECRET = /header|prox|token|webhook|url/i;

function unknownSetting(schema: z.ZodType, path: string[], key: string): string {
  const all = catalogueOf(schema).map(({ name }) => name);
  const lastPartOf = (name: string) => name.split('.').at(-1) ?? name;
  const nearest = closest(key, all.map(lastPartOf));
  // A setting of a section is easily written at the top of the file.
  const elsewhere = path.length === 0 && !all.includes(nearest) && all.find((name) => lastPartOf(name) === nearest);
  const meant = elsewhere || nearest;
  const hint = meant !== key && distance(key, nearest) <= 3 ? ` (did you mean "${meant}"?)` : '';
  return `unknown setting "${[...path, key].join('.')}"${hint}`;
}

/** Parses settings, or throws one line that names the first fault and where it came from. */
export function checkSettings<Schema extends z.ZodType>(
  schema: Schema,
  given: unknown,
  source: string,
): z.output<Schema> {
  // Settings are read a few times, so compiling a parser for each section would cost more than it saves.
  const { data, error } = schema.safeParse(given, { reportInput: true, jitless: true });
  const issue = error?.issues[0];
  if (!issue) return data as z.output<Schema>;

  const path = issue.path.filter((part) => typeof part === 'string');
  if (issue.code === 'unrecognized_keys') {
    throw new UsageError(`${source}: ${unknownSetting(schema, path, issue.keys[0] ?? '')}`);
  }
  const name = path.join('.');
  const shown = ['string', 'number', 'boolean'].includes(typeof issue.input) && !MAY_BE_SECRET.test(name);
  const got = shown ? `, got ${JSON.stringify(issue.input)}` : '';
  throw new UsageError(`${source}: ${name ? `${name}: ` : ''}${issue.message}${got}`);
}
