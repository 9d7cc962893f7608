/** `skipped` means that no page was read or none was expected, and `dropped` that one was read and not kept. */
export type VerdictClass = 'kept' | 'held' | 'dropped' | 'skipped' | 'failed';

export interface VerdictEntry {
  class: VerdictClass;
  /** One sentence, for docs/verdicts.md. */
  meaning: string;
  /** Set if nothing of the page may be stored or archived, to who decided so. */
  withheldBy?: 'site' | 'user';
  /** The page held nothing new. A URL pattern that gives only such pages is likely to be a trap. */
  isEmpty?: true;
}

const entryOf =
  (verdictClass: VerdictClass) =>
  (meaning: string, traits?: Pick<VerdictEntry, 'withheldBy' | 'isEmpty'>): VerdictEntry => ({
    class: verdictClass,
    meaning,
    ...traits,
  });
const kept = entryOf('kept');
const held = entryOf('held');
const dropped = entryOf('dropped');
const skipped = entryOf('skipped');
const failed = entryOf('failed');
const empty = (meaning: string) => dropped(meaning, { isEmpty: true });
const optOut = (meaning: string) => dropped(meaning, { withheldBy: 'site' });

/** All that can become of a URL. The names are stored and public, so none may change. */
export const VERDICTS = {
  kept: kept('The page is a document in the corpus.'),
  items: kept('The page gave items, and its text was dropped.'),

  review: held('The page narrowly missed a quality rule, or was a block page, and waits for a person.'),
  accepted: held('A person accepted the page, and it is on its way to the curate stage.'),

  noindex: dropped('The page asks not to be indexed.', { withheldBy: 'site', isEmpty: true }),
  noai: optOut('The page asks not to be used for AI.'),
  noarchive: optOut('The page asks not to be archived.'),
  'content-signal': optOut("A Content-Signal refuses the job's purpose."),
  'content-usage': optOut("A Content-Usage preference refuses the job's purpose."),
  'tdm-reservation': optOut('Text and data mining rights are reserved.'),
  rsl: optOut("An RSL licence does not grant the job's purpose for free."),
  'blocked-domain': dropped('The host is on a block list.', { withheldBy: 'user' }),
  'blocked-keyword': dropped('The title or text holds a keyword on a block list.'),
  language: dropped("The text is in none of the job's languages."),
  'soft-404': empty('The page says that it was not found.'),
  'login-wall': dropped('The page asks the reader to sign in or subscribe.'),
  'script-shell': dropped('The page has no text until its scripts have run.'),
  'scanned-pdf': dropped('The PDF holds images of its pages, and no text.'),
  'no-text': empty('The page has no main text.'),
  'too-short': empty('The text has too few words.'),
  'too-long': dropped('The text has too many words.'),
  'repeated-lines': dropped('Too much of the text is in lines that stood earlier.'),
  'repeated-phrase': dropped('Too much of the text repeats one short phrase.'),
  'repeated-passages': dropped('Too much of the text is in passages that stood earlier.'),
  'ellipsis-lines': dropped('Too many lines end in an ellipsis, as teasers do.'),
  'short-lines': empty('Too much of the text is in short fragments.'),
  'no-sentences': empty('Too little of the text is in sentences.'),
  'few-letters': empty('Too few of the characters are letters.'),
  symbols: dropped('The text has too many hashtags and ellipses.'),
  'placeholder-text': dropped('The text is "lorem ipsum".'),
  'word-length': dropped('The mean word is too short or too long.'),
  'no-stop-words': empty("The text lacks its language's common words."),
  'unsure-language': dropped('The language cannot be told.'),
  'low-score': dropped('A score is under its `min`.'),
  duplicate: empty('Another document has the same text.'),
  'near-duplicate': empty('Another document has nearly the same text.'),
  repeat: empty('The page only repeats other pages of its site, as a front page or a tag page does.'),
  'empty-template': empty('Another page of its site has the same text but for the dates, as in an empty calendar.'),
  'already-held': dropped('A job or an export that `skip` names has the text, or nearly.'),
  'benchmark-overlap': dropped("The text overlaps a benchmark's question."),
  step: dropped("One of the user's steps dropped the document."),
  rejected: dropped('A person rejected the page in review.'),

  'robots-disallowed': skipped('robots.txt disallows the URL.'),
  'out-of-scope': skipped(
    "The URL redirects out of the job's scope, is a next page outside it, or was fetched under a wider scope or depth.",
  ),
  forgotten: skipped('`weir forget` covers the URL.'),
  trap: skipped('The URL looks like one of an endless family, or its pattern has been giving nothing new.'),
  'unwanted-type': skipped('The media type is none that Weir reads.'),
  redirect: skipped('The URL redirects, and its target has a verdict of its own.'),
  sitemap: skipped('The URL is a sitemap, which is read for its links.'),
  feed: skipped('The URL is a feed, which is read for its links.'),

  failed: failed('The URL could not be fetched or read, and has a dead letter.'),
  'http-error': failed('The server gave a final error status.'),
  gone: failed('A page that was there on an earlier visit now gives 404 or 410.'),
} satisfies Record<string, VerdictEntry>;

export type VerdictName = keyof typeof VERDICTS;

/** Stored verdicts are plain strings, and a newer worker may have written one that this one does not know. */
const entryFor = (verdict: string): VerdictEntry | undefined =>
  Object.hasOwn(VERDICTS, verdict) ? VERDICTS[verdict as VerdictName] : undefined;

export const classOf = (verdict: string): VerdictClass => entryFor(verdict)?.class ?? 'dropped';

export const meaningOf = (verdict: string): string | undefined => entryFor(verdict)?.meaning;

export const isWithheld = (verdict: string): boolean => entryFor(verdict)?.withheldBy !== undefined;

export const isOptOut = (verdict: string): boolean => entryFor(verdict)?.withheldBy === 'site';

export const isEmpty = (verdict: string): boolean => entryFor(verdict)?.isEmpty === true;
