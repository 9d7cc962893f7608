import type { Piscina } from 'piscina';
import type { Job, JobBook } from '../../jobs/job.ts';
import type { Document, Draft } from '../../schemas/records/document.ts';
import type { JobSettings } from '../../schemas/settings/job.ts';
import { BUILT_IN_SCORE } from '../../schemas/settings/scores.ts';
import { messageOf } from '../../support/errors.ts';
import { belowMinimum } from '../scores/scorers.ts';
import type { Measures, ScoringTask } from '../scores/scoring-thread.ts';
import { estimateTokens } from '../scores/token-count/estimate.ts';
import type { Decision } from './curator.ts';
import { droppedDraft, type Screened } from './screen.ts';
import { isDraft } from './version.ts';

/** Parsing gives the built-in score and an estimate of the tokens. Whatever changes a text after that clears its scores. */
const needsScoring = ({ document }: Draft, { scores, tokenizer }: JobSettings): boolean =>
  !(BUILT_IN_SCORE in document.scores) || tokenizer !== undefined || Object.values(scores).some(({ model }) => model);

/**
 * Runs a job's own models over batches of drafts, and drops those under a bound. One thread holds the models, and it
 * has no deadline: a slow model makes drafts wait on their topic, and `maxDocumentLag` then slows the crawl.
 */
export class Scoring {
  readonly #jobs: JobBook;
  #thread?: Promise<Piscina<ScoringTask, Measures[]>>;

  constructor(jobs: JobBook) {
    this.#jobs = jobs;
  }

  async apply(screened: Screened[]): Promise<Screened[]> {
    const drafts = screened.flatMap(({ version }) => (version && isDraft(version) ? version : []));
    const jobs = drafts.map((draft) => this.#jobOf(draft));
    const results = new Map<unknown, Screened>();
    for (const job of new Set(jobs)) {
      const { settings } = job;
      const own = drafts.filter((_, index) => jobs[index] === job);
      const unscored = own.filter((draft) => needsScoring(draft, settings));
      const measures = await this.#measure(
        unscored.map(({ document }) => document),
        settings,
      ).catch(messageOf);
      for (const draft of own) results.set(draft, this.#resultOf(draft, measures, unscored.indexOf(draft)));
    }
    return screened.map((each) => results.get(each.version) ?? each);
  }

  /** Counts the tokens of the documents that the curator has cut. */
  async recount(decisions: Decision[]): Promise<void> {
    const cut = decisions.flatMap(({ document }) => (document?.token_count === 0 ? document : []));
    for (const job of new Set(cut.map((document) => document.job))) {
      const own = cut.filter((document) => document.job === job);
      const { tokenizer } = this.#jobs.get(job).settings;
      const measures = tokenizer === undefined ? [] : await this.#measure(own, { scores: {}, tokenizer });
      for (const [index, document] of own.entries())
        document.token_count = measures[index]?.token_count ?? estimateTokens(document.text);
    }
  }

  async close(): Promise<void> {
    await (await this.#thread)?.destroy();
  }

  #jobOf({ document }: Draft): Job {
    return this.#jobs.get(document.job).onUrl(document.url);
  }

  /** `measures` is the cause if the models could not be run. A draft that needed none has the place -1. */
  #resultOf(draft: Draft, measures: Measures[] | string, place: number): Screened {
    if (place >= 0 && typeof measures === 'string')
      return { failure: { link: draft.link, cause: { stage: 'curate', reason: 'scoring-failed', detail: measures } } };
    const scored = place < 0 ? draft : { ...draft, document: { ...draft.document, ...(measures[place] as Measures) } };
    const low = belowMinimum(scored.document.scores, this.#jobOf(draft).settings.scores);
    if (!low) return { version: scored };
    return droppedDraft(scored, { verdict: low.rule, value: low.value, detail: low.detail }, this.#jobs, Date.now());
  }

  async #measure(documents: Document[], { scores, tokenizer }: Omit<ScoringTask, 'texts'>): Promise<Measures[]> {
    if (documents.length === 0) return [];
    const filename = new URL('../scores/scoring-entry.cjs', import.meta.url).href;
    this.#thread ??= import('piscina').then(({ Piscina }) => new Piscina({ filename, minThreads: 1, maxThreads: 1 }));
    return (await this.#thread).run({ texts: documents.map(({ text }) => text), scores, tokenizer });
  }
}
