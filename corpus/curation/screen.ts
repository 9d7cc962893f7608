import { forgottenBy } from '../../jobs/forget-list.ts';
import type { JobBook } from '../../jobs/job.ts';
import type { Draft } from '../../schemas/records/document.ts';
import type { Link } from '../../schemas/records/link.ts';
import type { Verdict } from '../../schemas/records/verdict.ts';
import { type Cause, type Ruling, verdictOf } from '../../urls/reports.ts';
import { storedWithVerdict } from '../draft.ts';
import { signatureOf } from '../duplicates/signature.ts';
import type { Stepped, Steps } from '../steps.ts';
import { tokenize } from '../tokens.ts';
import { deletionOf, isRepeat } from './deletions.ts';
import { isDraft, timeOf, type Version } from './version.ts';

/** What is left of a record of `documents` or `deletions` before any claim is made. */
export interface Screened {
  /** What goes on to the curator. A draft that a step drops goes on as a deletion. */
  version?: Version;
  verdict?: Verdict;
  /** With a verdict: the link that brought the draft. */
  link?: Link;
  failure?: { link: Link; cause: Cause };
  /** One that was decided before, and is to be sent again. */
  withdrawal?: { job: string; id: string; stamp: number };
}

const verdictAbout = ({ document: { job, url }, fetch_id }: Draft, ruling: Ruling, now: number) =>
  verdictOf({ job, url, fetchId: fetch_id }, ruling, now);

/** Nothing that is forgotten is fetched. This stops what was already on its way. */
function refusalOf(version: Version, jobs: JobBook, now: number): Screened | undefined {
  if (!isDraft(version)) {
    const { url, verdict } = version.verdict;
    // Any other deletion would free the text's claims.
    return verdict !== 'forgotten' && jobs.forgetList.covering(url) ? {} : undefined;
  }
  const forgotten = jobs.forgetList.covering(version.document.url);
  if (forgotten) return { verdict: verdictAbout(version, forgottenBy(forgotten), now), link: version.link };
  const { fault } = jobs.get(version.document.job);
  if (fault === undefined) return undefined;
  return { failure: { link: version.link, cause: { stage: 'curate', reason: 'job-settings', detail: fault } } };
}

export function droppedDraft(draft: Version & Draft, ruling: Ruling, jobs: JobBook, now: number): Screened {
  const stored = storedWithVerdict(draft.document, jobs.get(draft.document.job).settings.keepDropped);
  const verdict = verdictAbout(draft, { ...ruling, ...stored }, now);
  return {
    verdict,
    link: draft.link,
    version: {
      ...deletionOf(verdict, timeOf(draft), isRepeat(draft.link) || Boolean(draft.revises)),
      revises: draft.revises,
    },
  };
}

function afterSteps(draft: Draft, result: Stepped<Draft['document']>, jobs: JobBook, now: number): Screened {
  const { link, document, fingerprints } = draft;
  if ('failure' in result)
    return { failure: { link, cause: { stage: 'curate', reason: 'step-failed', detail: result.failure } } };
  if ('droppedBy' in result) return droppedDraft(draft, { verdict: 'step', detail: result.droppedBy }, jobs, now);
  const { text } = result.kept;
  const isStale = text !== document.text && fingerprints.length > 0;
  const signature = isStale ? signatureOf(result.kept, tokenize(text)) : {};
  return { version: { ...draft, document: result.kept, ...signature } };
}

/** Users' steps come before the claims, so that a page they drop claims nothing and one they change claims its new text. */
export async function screen(versions: Version[], steps: Steps, jobs: JobBook): Promise<Screened[]> {
  const screened = versions.map((version) => refusalOf(version, jobs, Date.now()) ?? { version });
  if (!steps.has('document')) return screened;
  const drafts = screened.flatMap(({ version }) =>
    version && isDraft(version) && !version.is_restored ? version : [],
  );
  const results = await steps.onDocuments(drafts.map(({ document }) => document));
  const resultOf = new Map<Version | undefined, (typeof results)[number] | undefined>(
    drafts.map((draft, index) => [draft, results[index]]),
  );
  return screened.map((each) => {
    const result = resultOf.get(each.version);
    return result ? afterSteps(each.version as Draft, result, jobs, Date.now()) : each;
  });
}
