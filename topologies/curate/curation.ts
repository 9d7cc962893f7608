import { type OperatorFunction, pipe } from 'rxjs';
import { Curator, type Decision } from '../../corpus/curation/curator.ts';
import { decisionWrites, withdrawalWrites } from '../../corpus/curation/decision-writes.ts';
import { exclude } from '../../corpus/curation/exclude.ts';
import { Scoring } from '../../corpus/curation/scoring.ts';
import { type Screened, screen } from '../../corpus/curation/screen.ts';
import { ownerOf, type Version } from '../../corpus/curation/version.ts';
import { Exclusions } from '../../corpus/exclusions/exclusions.ts';
import { Steps } from '../../corpus/steps.ts';
import type { JobBook } from '../../jobs/job.ts';
import { type Batch, mapBatch, tapBatch } from '../../operators/map-batch.ts';
import type { StageContext } from '../../runtime/context.ts';
import { type Write, write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { answerBy, answerTo } from '../../seeds/answers.ts';
import { failedUrl } from '../../urls/reports.ts';

export type Curated = Screened | Decision;

/** The curate stage's operators. `weir reprocess` and `weir recurate` run them over sources of their own. */
export interface Curation {
  /** The forget list, users' steps, the exclusions and the scores: all that looks at one version alone. */
  screen: OperatorFunction<Batch<Version>, Batch<Screened>>;
  /** Sets each version against the others. Its results are the screened versions, and the decisions on them. */
  decide: OperatorFunction<Batch<Screened>, Batch<Curated>>;
  writesOf(result: Curated): Write[];
  close(): Promise<void>;
}

export type CurationContext = Pick<StageContext, 'claims' | 'settings'> & {
  /** Where other jobs' claims are looked up, if `claims` is only a trial's. */
  otherJobs?: StageContext['claims'];
  jobs: JobBook & Pick<StageContext['jobs'], 'meet'>;
};

export async function curation({ claims, jobs, settings, otherJobs = claims }: CurationContext): Promise<Curation> {
  const [steps, curator] = await Promise.all([Steps.load(settings), Curator.open(claims)]);
  const [exclusions, scoring] = [new Exclusions(otherJobs), new Scoring(jobs)];
  return {
    screen: pipe(
      tapBatch((versions) => jobs.meet(versions.map((version) => ({ job: ownerOf(version).space })))),
      mapBatch((versions) => screen(versions, steps, jobs)),
      mapBatch((screened) => exclude(screened, exclusions, jobs)),
      mapBatch((screened) => scoring.apply(screened)),
    ),
    decide: mapBatch(async (screened): Promise<Curated[]> => {
      const decisions = await curator.decide(screened.flatMap(({ version }) => version ?? []));
      await scoring.recount(decisions);
      return [...screened, ...decisions];
    }),
    writesOf(result) {
      if ('orphans' in result) return decisionWrites(result, jobs, Date.now());
      const { verdict, link, failure, withdrawal } = result;
      if (withdrawal) return withdrawalWrites(withdrawal, withdrawal.stamp);
      if (failure) return failedUrl(failure.link, failure.cause, Date.now());
      if (!verdict) return [];
      return [write(topics.verdicts, verdict), ...(link ? answerTo(link, answerBy(verdict), Date.now()) : [])];
    },
    close: () => scoring.close(),
  };
}
