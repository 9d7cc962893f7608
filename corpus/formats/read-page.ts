import { identifyLanguage } from '../language.ts';
import { countWords } from '../word-count.ts';
import type { Format, Reader } from './format.ts';
import { FORMATS, formatNamedBy, formatOfType } from './formats.ts';
import { type PageContent, type PageLimits, type PageSource, UnreadablePage } from './page-content.ts';
import { fileNameOf, Sniffed } from './sniff.ts';

export const DEFAULT_PAGE_LIMITS: PageLimits = { maxNesting: 512, maxLinks: 50_000 };

/** Reads a file of any format in the table, whatever it was labelled as. Throws `UnreadablePage` for anything else. */
export async function readPage(source: PageSource, limits = DEFAULT_PAGE_LIMITS): Promise<PageContent> {
  const file = new Sniffed(source);
  const format = formatOf(file);
  const reading = await (await readerOf(format))(file, limits);
  if (reading.links && reading.links.length > limits.maxLinks)
    throw new UnreadablePage('too-many-links', `the page has more than ${limits.maxLinks} links`);
  const { language, score } = identifyLanguage(reading.text);
  // Spelled out, since a spread in the middle of an object is slow in Node 20.
  return {
    format: format.name,
    charset: reading.charset ?? 'utf-8',
    text: reading.text,
    markup: reading.markup,
    base: reading.base ?? source.url,
    links: reading.links ?? [],
    metaTags: reading.metaTags ?? [],
    title: reading.title ?? '',
    author: reading.author ?? null,
    publishedAt: reading.publishedAt ?? null,
    canonicalUrl: reading.canonicalUrl ?? null,
    license: reading.license ?? null,
    signs: reading.signs ?? signsOfText(reading.text),
    isScan: reading.isScan,
    language,
    languageScore: score,
    wordCount: countWords(reading.text),
  };
}

function formatOf(file: Sniffed): Format {
  const labels = [formatOfType(file.mediaType), formatNamedBy(fileNameOf(file.url))];
  const format = FORMATS.find((each) => each.sniff(file, labels.includes(each)));
  if (!format) throw new UnreadablePage('binary-content', 'the body is not text, nor in a format that Weir reads');
  return format;
}

/** Node resolves the path at every `import()`, which is too slow to do for each page. */
const readers = new Map<Format, Promise<Reader>>();

function readerOf(format: Format): Promise<Reader> {
  const reader = readers.get(format) ?? format.reader().then(({ read }) => read);
  readers.set(format, reader);
  return reader;
}

function signsOfText(text: string): PageContent['signs'] {
  const visibleTextBytes = Buffer.byteLength(text.replace(/\s+/g, ''));
  return { hasPasswordField: false, scriptCount: 0, noscriptText: '', heading: '', visibleTextBytes };
}
