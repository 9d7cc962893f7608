import { compile } from 'css-select';
import parseJsonPath from 'jsonpath-rfc9535/parser';
import { z } from 'zod';
import { messageOf } from '../../support/errors.ts';
import { listedDomain } from '../../support/listed-domain.ts';
import { compilePattern } from '../../support/url-pattern.ts';
import { checkXPath } from '../../support/xpath.ts';
import { choice, list, section, toggle } from './kinds.ts';

/** Text that `tryOut` takes without throwing. */
export const validAs = (what: string, tryOut: (text: string) => unknown) =>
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
  xpath: validAs('an XPath 1.0 expression', checkXPath).optional(),
  json: validAs('a JSON path', (path) => parseJsonPath(fromRoot(path))).optional(),
  jsonLd: z.string().regex(JSON_LD_PATH, 'expected a type and a path, such as Product.offers.price').optional(),
};

const placesIn = (given: Record<string, unknown>) =>
  Object.keys(places).filter((name) => given[name] !== undefined).length;

/** No CSS selector starts as a path, an attribute or a function does. */
const selectorOf = (text: string) => (/^\s*(?:\.{0,2}\/|[(@]|[a-z-]+\()/.test(text) ? { xpath: text } : { css: text });

/** Bare text is a CSS selector, or an XPath. */
const orSelector = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value: string | z.input<Schema>) => (typeof value === 'string' ? selectorOf(value) : value), schema);

const source = {
  ...places,
  attribute: z.string().toLowerCase().optional(),
  regex: validAs('a regular expression', RegExp).optional(),
};

const field = section({
  ...source,
  type: choice('text', 'number', 'integer', 'boolean', 'date', 'url').prefault('text'),
  decimal: choice('.', ',').optional(),
  all: toggle().prefault(false),
  required: toggle().prefault(false),
  min: z.number().optional(),
  max: z.number().optional(),
})
  .refine((given) => placesIn(given) <= 1, 'expected only one of css, xpath, json and jsonLd')
  .refine(
    (given) => placesIn(given) > 0 || given.regex || given.attribute,
    'expected css, xpath, json, jsonLd or regex',
  );

const name = z.string().regex(/^\p{L}[\p{L}\p{N}_-]*$/u, 'expected a name of letters, digits, dashes and underscores');

const pages = {
  hosts: list(z.string().refine(listedDomain, 'expected a host such as example.org'), { commas: true }).prefault([]),
  urls: list(validAs('a URL pattern', compilePattern)).prefault([]),
};

const rule = section({
  ...pages,
  each: orSelector(
    section(places).refine((given) => placesIn(given) === 1, 'expected one of css, xpath, json and jsonLd'),
  ).optional(),
  fields: z.record(name, orSelector(field)).refine((fields) => Object.keys(fields).length > 0, 'expected a field'),
});

export const items = z.record(name, rule);

const followRule = section({
  ...pages,
  ...source,
  param: z.string().min(1).optional(),
  deeper: toggle().prefault(false),
}).refine(
  (given) => placesIn(given) === 1 || (placesIn(given) === 0 && given.regex),
  'expected one of css, xpath, json and jsonLd, or a regex',
);

export const follow = list(orSelector(followRule));

export type FollowRule = z.output<typeof followRule>;
export type ItemRule = z.output<typeof rule>;
export type FieldRule = z.output<typeof field>;
export type Place = Pick<FieldRule, keyof typeof places>;
