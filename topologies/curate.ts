import type { Claim, Conflict } from '../backends/claims.ts';
import type { Draft } from '../schemas/records/document.ts';
import { type Write, write } from '../schemas/topic.ts';
import { topics } from '../schemas/topics.ts';
import type { StageContext } from './context.ts';
import { verdictOn } from './reports.ts';
import { eachBatch, type Topology } from './topology.ts';

const claimOf = ({ document, fingerprints }: Draft): Claim => ({
  space: document.job,
  owner: document.id,
  fingerprints: Array.from({ length: fingerprints.length / 8 }, (_, index) => fingerprints.readBigInt64BE(index * 8)),
});

function decide({ document, fetch_id }: Draft, conflict: Conflict | null | undefined, now: number): Write[] {
  const subject = { job: document.job, url: document.url, fetchId: fetch_id };
  if (conflict) return [verdictOn(subject, { verdict: 'duplicate', detail: conflict.owner, text: document.text }, now)];
  return [write(topics.corpus, document), verdictOn(subject, { verdict: 'kept' }, now)];
}

/** documents → corpus, verdicts */
export function curate({ claims }: Pick<StageContext, 'claims'>): Topology {
  return {
    name: 'curate',
    batchSize: 200,
    build: (input) =>
      input.from(topics.documents).pipe(
        eachBatch(async (drafts) => {
          const conflicts = await claims.claim(drafts.map(claimOf));
          return drafts.flatMap((draft, index) => decide(draft, conflicts[index], Date.now()));
        }),
      ),
  };
}
