import { Judge, verdictFor } from '../corpus/filters/judge.ts';
import { readBlockFiles } from '../corpus/filters/lists/block-files.ts';
import { withHeaderLinks } from '../corpus/formats/header-links.ts';
import { type PageSource, UnreadablePage } from '../corpus/formats/page-content.ts';
import { readPage } from '../corpus/formats/read-page.ts';
import { type FoundItem, ItemReader } from '../corpus/items/read-items.ts';
import { loadScorers, type Scorers, type Scores, withMinimums } from '../corpus/scores/scorers.ts';
import { loadTokenCounter, type TokenCounter } from '../corpus/scores/token-count/counter.ts';
import type { Document } from '../schemas/records/document.ts';
import type { JobSettings } from '../schemas/settings/job.ts';
import { resolveSettings } from '../schemas/settings/settings.ts';
import { messageOf, UsageError } from '../support/errors.ts';
import { silentLog } from '../support/log.ts';
import { maskCredentials } from '../support/plain-text.ts';
import { normalizeUrl } from '../urls/url.ts';
import type { HttpOptions } from '../web/http/http-client.ts';
import type { FetchedPage, PageFetcher } from './fetched-pages.ts';
import { filesAt, readSavedFile } from './saved-files.ts';
import type { Options } from './session.ts';

export { UNREADABLE_FILE } from './saved-files.ts';

/** A saved page has no known URL, so this one is used in its place. */
const NO_URL = 'http://saved.invalid/';
const NO_SIGNALS = { headers: {}, siteOptOut: null, siteReserved: false };
const NO_TEXT = { title: '', text: '', language: 'und' };

const isUrl = (given: string): boolean => /^\s*https?:\/\//i.test(given);

export type ExtractOptions = Options & {
  /** Where the saved pages came from, for block lists, item rules and relative links. */
  url?: string;
  /** Replaces the DNS resolver, or adds certificate authorities. */
  network?: Partial<HttpOptions>;
};

type Metadata = 'language_score' | 'word_count' | 'author' | 'published_at' | 'canonical_url' | 'license' | 'format';

export interface Extracted extends Pick<Document, 'title' | 'text' | 'language'>, Partial<Pick<Document, Metadata>> {
  /** The path or the URL, as it was given. */
  file: string;
  /** Where a page was fetched from, after any redirects. */
  url?: string;
  /** `kept`, the rule that drops it, `review`, or why it could not be fetched or read. */
  verdict: string;
  value?: number;
  detail?: string;
  /** By name, from 0 to 1. `quality` is built in. */
  scores?: Scores;
  token_count?: number;
  /** Set if the job has item rules. Without a `url`, all of them are tried. */
  items?: FoundItem[];
}

interface Tools {
  judge: Judge;
  scorers: Scorers;
  countTokens: TokenCounter;
  job: JobSettings;
}

type Result = Omit<Extracted, 'file'>;

/** `signals` are what the site said about a page that was fetched. A saved page has none. */
async function judgePage(source: PageSource, tools: Tools, signals?: FetchedPage['signals']): Promise<Result> {
  const { judge, scorers, countTokens, job } = tools;
  const body = await readPage(source, { maxNesting: job.limits.nesting, maxLinks: job.limits.links });
  const read = signals ? withHeaderLinks(body, signals.headers, source.url) : body;
  const {
    content,
    tokens,
    dropped: filtered,
    isWithheld,
    givesItems,
  } = judge.judge(source.url, read, signals ?? NO_SIGNALS);
  const items = givesItems ? new ItemReader(job).read(source, read, { everyRule: source.url === NO_URL }) : [];
  // A crawl keeps nothing of a page that opted out, and this must not be a way around that.
  if (signals && filtered && isWithheld)
    return { ...NO_TEXT, ...verdictFor(filtered, items), ...(items.length > 0 && { items }) };
  const [scores = {}] = await scorers.score([{ text: content.text, tokens }]);
  const dropped = withMinimums(filtered, scores, job.scores);
  const ifKnown = (link: string | null) => (link?.startsWith(NO_URL) ? null : link);
  return {
    title: content.title,
    text: content.text,
    language: content.language,
    ...(dropped ? verdictFor(dropped, items) : { verdict: 'kept' }),
    language_score: content.languageScore,
    word_count: content.wordCount,
    token_count: countTokens(content.text),
    scores,
    author: content.author,
    published_at: content.publishedAt,
    canonical_url: ifKnown(content.canonicalUrl),
    license: ifKnown(content.license),
    format: content.format,
    ...(Object.keys(job.items).length > 0 && { items }),
  };
}

function unreadable(error: unknown): Result {
  const verdict = error instanceof UnreadablePage ? error.reason : 'parse-error';
  return { ...NO_TEXT, verdict, detail: messageOf(error) };
}

const extractFile = (file: string, url: string, tools: Tools): Promise<Result> =>
  readSavedFile(file)
    .then((saved) => judgePage({ url, ...saved }, tools))
    .catch(unreadable);

async function extractUrl(given: string, fetcher: PageFetcher, tools: Tools): Promise<Result> {
  const page = await fetcher.fetch(given);
  if ('verdict' in page) return { ...NO_TEXT, ...page };
  const { url, body, signals } = page;
  const contentType = signals.headers['content-type'] ?? '';
  return { url, ...(await judgePage({ url, contentType, body }, tools, signals).catch(unreadable)) };
}

/**
 * Reads and judges pages as a crawl would: one result for each URL, and for each file, given or in a given folder.
 * It looks for no duplicates and stores nothing.
 */
export async function* extract(files: string[], options: ExtractOptions = {}): AsyncIterable<Extracted> {
  const { url: givenUrl, network, env, log = silentLog, ...input } = options;
  const url = givenUrl === undefined ? NO_URL : normalizeUrl(givenUrl);
  if (!url) throw new UsageError(`"${givenUrl}" is not an http or https URL`);
  const settings = resolveSettings(input, env);
  const { job } = settings;
  const judge = new Judge(
    job,
    readBlockFiles(settings.worker.blockFiles, (message) => log.warn(message)),
  );
  const countTokens = await loadTokenCounter(job.tokenizer);
  const tools = { judge, countTokens, job, scorers: await loadScorers(job.scores) };
  let fetcher: PageFetcher | undefined;
  try {
    if (files.some(isUrl)) fetcher = (await import('./fetched-pages.ts')).openPageFetcher(settings, log, network);
    for (const given of files) {
      if (fetcher && isUrl(given)) yield { file: maskCredentials(given), ...(await extractUrl(given, fetcher, tools)) };
      else for await (const file of filesAt(given)) yield { file, ...(await extractFile(file, url, tools)) };
    }
  } finally {
    await Promise.all([tools.scorers.close(), fetcher?.close()]);
  }
}
