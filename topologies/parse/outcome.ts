import { contentHashOf, draftToJson, storableTime, storedWithVerdict } from '../../corpus/draft.ts';
import { NO_SIGNATURE, signatureOf } from '../../corpus/duplicates/signature.ts';
import { type Judgement, verdictFor } from '../../corpus/filters/judge.ts';
import type { PageContent } from '../../corpus/formats/page-content.ts';
import type { FoundItem } from '../../corpus/items/read-items.ts';
import { estimateTokens } from '../../corpus/scores/token-count/estimate.ts';
import type { Document, Draft } from '../../schemas/records/document.ts';
import type { Page } from '../../schemas/records/page.ts';
import type { Verdict } from '../../schemas/records/verdict.ts';
import type { JobSettings } from '../../schemas/settings/job.ts';
import { hostOf } from '../../support/hosts.ts';
import { documentId } from '../../urls/identity.ts';
import { type Ruling, verdictOf } from '../../urls/reports.ts';
import type { Reading } from './parsed-page.ts';

type Scored = Judgement & Pick<Document, 'scores'>;

export const verdictOnPage = ({ link, url, fetch_id }: Page, ruling: Ruling, now: number): Verdict =>
  verdictOf({ job: link.job, url, fetchId: fetch_id }, ruling, now);

/** A page's draft for the curate stage, or the verdict that keeps it out. */
export function outcomeOf(
  page: Page,
  judgement: Scored,
  items: FoundItem[],
  settings: JobSettings,
  now: number,
): Pick<Reading, 'draft' | 'verdict'> {
  const { dropped, isWithheld, content, scores } = judgement;
  if (!dropped) return { draft: draftOf(page, judgement, settings) };
  const ruling = verdictFor(dropped, items);
  if (isWithheld) return { verdict: verdictOnPage(page, ruling, now) };
  const draft = ruling.verdict === 'review' ? draftToJson(draftOf(page, judgement, settings)) : undefined;
  const stored = storedWithVerdict(documentOf(page, content, scores), settings.keepDropped, content.signs);
  return { verdict: verdictOnPage(page, { ...ruling, ...stored, draft }, now) };
}

function draftOf(page: Page, { content, tokens, scores }: Scored, { filter }: JobSettings): Draft {
  const document = documentOf(page, content, scores);
  const signature = filter === 'none' ? NO_SIGNATURE : signatureOf(document, tokens);
  return { fetch_id: page.fetch_id, link: page.link, document, ...signature, is_accepted: false, is_restored: false };
}

const documentOf = ({ link, url, fetched_at }: Page, content: PageContent, scores: Scored['scores']): Document => ({
  id: documentId(link.job, url),
  job: link.job,
  url,
  host: hostOf(url),
  title: content.title,
  text: content.text,
  language: content.language,
  language_score: content.languageScore,
  word_count: content.wordCount,
  author: content.author,
  published_at: storableTime(content.publishedAt),
  canonical_url: content.canonicalUrl,
  license: content.license,
  format: content.format,
  seed: link.seed,
  depth: link.depth,
  fetched_at: new Date(fetched_at).toISOString(),
  content_hash: contentHashOf(content.text),
  metadata: link.metadata,
  scores,
  token_count: estimateTokens(content.text),
});
