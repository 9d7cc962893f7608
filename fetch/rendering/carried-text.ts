/**
 * Finds the text that a page carries as data for its scripts: Next.js's and Nuxt's state, a store's initial state, or
 * JSON-LD's `articleBody`. It takes a text only where there is no doubt which one is the page's own, since the browser
 * is there for the other cases.
 */
import MarkdownIt from 'markdown-it';

const SCRIPT = /<script\b([^>]{0,2000})>/gi;
const SCRIPT_END = /<\/script/gi;
const BODY_KEY = '(?:(?:article|post|page|story|main)_?)?(?:html|body|content|text|markdown|rendered)(?:_?html)?';
const IS_BODY_KEY = new RegExp(`^${BODY_KEY}$`, 'i');
/** In JSON and in a script's object literal alike. */
const BODY_FIELD = new RegExp(`[{,]\\s{0,200}"?${BODY_KEY}"?\\s?:\\s?"`, 'gi');
const BEHIND_PAYWALL = /"isAccessibleForFree"\s?:\s?"?false/i;
const HAS_BLOCKS = /<\/(?:p|div|li|h\d)>|<br\s?\/?>/i;
/** Compiled MDX and style sheets are stored under the same keys. */
const IS_CODE = /^\s*(?:[{[]|\/\*|["']use strict|(?:var|const|function|import) )/;
const IS_TEASER = /(?:…|\.\.\.|&hellip;)\]?\s*$/;

const LEAST_CHARACTERS = 300;
/** A text that is not this many times as long as any other may be one entry of a list. */
const LEAD_OVER_OTHERS = 3;

const markdown = new MarkdownIt({ html: true });

function* scriptsIn(html: string): Iterable<{ attributes: string; source: string }> {
  for (let from = 0; ; ) {
    SCRIPT.lastIndex = from;
    const [, attributes] = SCRIPT.exec(html) ?? [];
    if (attributes === undefined) return;
    SCRIPT_END.lastIndex = SCRIPT.lastIndex;
    from = SCRIPT_END.exec(html)?.index ?? html.length;
    yield { attributes, source: html.slice(SCRIPT.lastIndex, from) };
  }
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** The values of the fields that are named like a body. */
function fieldsIn(source: string): unknown[] {
  return Array.from(source.matchAll(BODY_FIELD), ({ index, 0: { length } }) => {
    let end = index + length;
    while (end < source.length && source[end] !== '"') end += source[end] === '\\' ? 2 : 1;
    // Templates leave raw line breaks in JSON-LD's strings.
    return parsed(source.slice(index + length - 1, end + 1).replace(/\r?\n/g, '\\n'));
  });
}

/** Nuxt 3 writes its state as one flat array, in which an object's values are indexes into that array. */
function fieldsInFlatArray(source: string): unknown[] {
  const values = parsed(source);
  if (!Array.isArray(values)) return [];
  const fields = values.flatMap((value) => (typeof value === 'object' && value ? Object.entries(value) : []));
  return fields.flatMap(([key, index]) => (IS_BODY_KEY.test(key) && typeof index === 'number' ? [values[index]] : []));
}

/** Plain text parts its paragraphs by single line breaks, which Markdown would join. */
const asHtml = (text: string): string =>
  HAS_BLOCKS.test(text) ? text : markdown.render(text.includes('\n\n') ? text : text.replaceAll('\n', '\n\n'));

/** The page's text as HTML. A text that the site marks as paid for is left where it is. */
export function carriedText(html: string): string | undefined {
  if (BEHIND_PAYWALL.test(html)) return undefined;
  const values = [...scriptsIn(html)].flatMap(({ attributes, source }) =>
    /__NUXT_DATA__|data-nuxt-data/.test(attributes) ? fieldsInFlatArray(source) : fieldsIn(source),
  );
  // Any number of Nuxt's fields may refer to one text.
  const [first, ...others] = [...new Set(values)]
    .filter((value) => typeof value === 'string')
    .filter((value) => value.length >= LEAST_CHARACTERS / LEAD_OVER_OTHERS && !IS_CODE.test(value))
    .map((value) => ({ value, words: value.replace(/<[^<>]*>/g, '').replace(/\s+/g, '') }))
    .sort((a, b) => b.words.length - a.words.length || b.value.length - a.value.length);
  if (!first || first.words.length < LEAST_CHARACTERS || IS_TEASER.test(first.words)) return undefined;
  // The longer the first is, the fewer of these fit in a page, which bounds the search below.
  const rivals = others.filter(({ words }) => words.length * LEAD_OVER_OTHERS > first.words.length);
  // A page may carry its text twice, as in its state and its JSON-LD.
  const isAlone = rivals.every(({ words }) =>
    first.words.includes(words.slice(0, LEAST_CHARACTERS / LEAD_OVER_OTHERS)),
  );
  return isAlone ? asHtml(first.value) : undefined;
}
