import { workerData } from 'piscina';
import { deletionOf } from '../../corpus/curation/deletions.ts';
import { revisionOf, type StoredPage } from '../../corpus/curation/stored-pages.ts';
import { timeOf, type Version } from '../../corpus/curation/version.ts';
import { contentHashOf, draftToJson, storedWithVerdict } from '../../corpus/draft.ts';
import { NO_SIGNATURE, signatureOf } from '../../corpus/duplicates/signature.ts';
import type { DropReason } from '../../corpus/filters/filter.ts';
import { Judge, verdictFor } from '../../corpus/filters/judge.ts';
import { readBlockFiles } from '../../corpus/filters/lists/block-files.ts';
import type { PageContent } from '../../corpus/formats/page-content.ts';
import { loadScorers, withMinimums } from '../../corpus/scores/scorers.ts';
import { estimateTokens } from '../../corpus/scores/token-count/estimate.ts';
import { Job } from '../../jobs/job.ts';
import { verdictOf } from '../../urls/reports.ts';
import type { PageToJudge } from './stored-source.ts';

const { settings } = new Job(workerData.job);
const judge = new Judge(settings, readBlockFiles(workerData.blockFiles));
const scorers = await loadScorers();

/** A document's markup is not stored, so it counts as that of an ordinary page. */
const PLAIN_SIGNS = { hasPasswordField: false, scriptCount: 0, noscriptText: '', heading: '', visibleTextBytes: 0 };

const contentOf = ({ page, signs = PLAIN_SIGNS }: StoredPage): PageContent => ({
  ...page,
  ...{ charset: 'utf-8', base: page.url, links: [], metaTags: [], signs },
  ...{ languageScore: page.language_score, wordCount: page.word_count },
  ...{ publishedAt: page.published_at, canonicalUrl: page.canonical_url },
});

/** What the parse stage would make of the page today. */
async function judgeAgain(stored: PageToJudge): Promise<Version> {
  const { content, tokens, dropped, isWithheld } = judge.judgeText(stored.page.url, contentOf(stored));
  const { text, title, author } = content;
  const [scores = {}] = await scorers.score([{ text, tokens }]);
  const page = {
    ...stored.page,
    text,
    title,
    author,
    scores,
    content_hash: contentHashOf(text),
    token_count: estimateTokens(text),
  };
  const draft = revisionOf({ ...stored, page }, settings.filter === 'none' ? NO_SIGNATURE : signatureOf(page, tokens));
  const reason: DropReason | undefined =
    stored.outOfScope && !isWithheld
      ? { rule: 'out-of-scope', detail: stored.outOfScope }
      : withMinimums(dropped, scores, settings.scores);
  if (!reason || (reason.isDoubtful && draft.is_accepted)) return draft;
  const held = reason.isDoubtful ? draftToJson({ ...draft, revises: undefined } as typeof draft) : undefined;
  const kept = isWithheld ? {} : { ...storedWithVerdict(page, settings.keepDropped, stored.signs), draft: held };
  const verdict = verdictOf({ ...page, fetchId: draft.fetch_id }, { ...verdictFor(reason), ...kept }, Date.now());
  return { ...deletionOf(verdict, timeOf(draft), true), revises: stored.document };
}

export default (pages: PageToJudge[]): Promise<Version[]> => Promise.all(pages.map(judgeAgain));
