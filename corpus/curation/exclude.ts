import type { JobBook } from '../../jobs/job.ts';
import { UsageError } from '../../support/errors.ts';
import { type Exclusions, excludesAny } from '../exclusions/exclusions.ts';
import { droppedDraft, type Screened } from './screen.ts';
import { isDraft } from './version.ts';

/** Drops the drafts that their jobs exclude. If this worker cannot read a job's files, its drafts become dead letters. */
export function exclude(screened: Screened[], exclusions: Exclusions, jobs: JobBook): Promise<Screened[]> {
  async function check(each: Screened): Promise<Screened> {
    const { version: draft } = each;
    if (!draft || !isDraft(draft)) return each;
    const { settings } = jobs.get(draft.document.job).onUrl(draft.document.url);
    if (!excludesAny(settings)) return each;
    try {
      const ruling = await exclusions.rulingOn(draft, settings);
      return ruling ? droppedDraft(draft, ruling, jobs, Date.now()) : each;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      return {
        failure: { link: draft.link, cause: { stage: 'curate', reason: 'job-settings', detail: error.message } },
      };
    }
  }
  return Promise.all(screened.map(check));
}
