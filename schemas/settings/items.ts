import { compile } from 'css-select';
import parseJsonPath from 'jsonpath-rfc9535/parser';
import { z } from 'zod';
import { messageOf } from '../../support/errors.ts';
import { listedDomain } from '../../support/listed-domain.ts';
import { compilePattern } from '../../support/url-pattern.ts';
import { choice, list, section, toggle } from './kinds.ts';

/** Text that `tryOut` takes without throwing. */
const validAs = (what: string, tryOut: (text: string) => unknown) =>
  z
    .string()
    .trim()
    .min(1)
    .check(({ value, issues }) => {
      try {
        tryOut(value);
      } catch (error) {
        issues.push({ code: 'custom', message: `not ${what} (${messageOf(error).slice(0, 120)})`, input: value });
      }
    });

/** `offers.price` stands for `$.offers.price`. */
export const fromRoot = (path: string): string =>
  path.startsWith('$') ? path : `$${path[0] === '[' ? '' : '.'}${path}`;

/** `Product.offers.price` is the path `offers.price` in a node of the type `Product`. */
const JSON_LD_PATH = /^[\w*]+(\.[@\w-]+)*$/;

const places = {
  css: validAs('a CSS selector', compile).optional(),
  json: validAs('a JSON path', (path) => parseJsonPath(fromRoot(path))).optional(),
  jsonLd: z.string().regex(JSON_LD_PATH, 'expected a type and a path, such as Product.offers.price').optional(),
};

const placesIn = (given: Record<string, unknown>) =>
  Object.keys(places).filter((name) => given[name] !== undefined).length;

/** Bare text is a CSS selector. */
const orSelector = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value: string | z.input<Schema>) => (typeof value === 'string' ? { css: value } : value), schema);

const field = section({
  ...places,
  attribute: z.string().toLowerCase().optional(),
  regex: validAs('a regular expression', RegExp).optional(),
  type: choice('text', 'number', 'integer', 'boolean', 'date', 'url').prefault('text'),
  decimal: choice('.', ',').optional(),
  all: toggle().prefault(false),
  required: toggle().prefault(false),
  min: z.number().optional(),
  max: z.number().optional(),
})
  .refine((given) => placesIn(given) <= 1, 'expected only one of css, json and jsonLd')
  .refine((given) => placesIn(given) > 0 || given.regex || given.attribute, 'expected css, json, jsonLd or regex');

const name = z.string().regex(/^\p{L}[\p{L}\p{N}_-]*$/u, 'expected a name of letters, digits, dashes and underscores');

const rule = section({
  hosts: list(z.string().refine(listedDomain, 'expected a host such as example.org'), { commas: true }).prefault([]),
  urls: list(validAs('a URL pattern', compilePattern)).prefault([]),
  each: orSelector(
    section(places).refine((given) => placesIn(given) === 1, 'expected one of css, json and jsonLd'),
  ).optional(),
  fields: z.record(name, orSelector(field)).refine((fields) => Object.keys(fields).length > 0, 'expected a field'),
});

export const items = z.record(name, rule);

export type ItemRule = z.output<typeof rule>;
export type FieldRule = z.output<typeof field>;
export type Place = Pick<FieldRule, keyof typeof places>;
