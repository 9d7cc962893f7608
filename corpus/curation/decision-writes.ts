import type { JobBook } from '../../jobs/job.ts';
import { again } from '../../schemas/records/again.ts';
import type { Draft } from '../../schemas/records/document.ts';
import type { Link } from '../../schemas/records/link.ts';
import type { Recheck } from '../../schemas/records/recheck.ts';
import { tombstone, type Write, write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';
import { answerTo } from '../../seeds/answers.ts';
import { type Ruling, verdictOn } from '../../urls/reports.ts';
import { storedWithVerdict } from '../draft.ts';
import { duplicateKind } from '../duplicates/signature.ts';
import { answerOf } from './answer.ts';
import type { Orphan } from './copies.ts';
import type { Decision } from './curator.ts';
import { NO_FINGERPRINTS } from './document-state.ts';
import { isDraft, ownerOf } from './version.ts';

function draftWrites(draft: Draft, { conflict, repeat, document }: Decision, jobs: JobBook, now: number): Write[] {
  const { job, url, text, scores } = draft.document;
  const verdict = (ruling: Ruling) => verdictOn({ job, url, fetchId: draft.fetch_id }, ruling, now);
  const whole = () => storedWithVerdict(draft.document, jobs.get(job).settings.keepDropped);
  if (conflict) return [verdict({ verdict: duplicateKind(conflict.index), detail: conflict.owner, ...whole() })];
  if (repeat)
    return [
      verdict({ verdict: 'repeat', value: Math.round(repeat.share * 1000) / 1000, detail: repeat.source, ...whole() }),
    ];
  if (!document) return [];
  // What was cut must be at hand if the document is judged again.
  const stored = document.text === text ? { scores } : whole();
  return [
    write(topics.corpus, document),
    verdict({ verdict: 'kept', detail: draft.is_accepted ? 'accepted' : '', ...stored }),
  ];
}

function linkOf({ token, at: _, ...orphan }: Orphan, jobs: JobBook, now: number): Link {
  const unlinked = { kind: 'page', parent: null, anchor: '', hops: 0, bare: false, modified_at: null } as const;
  const { round } = jobs.get(orphan.job);
  return { ...orphan, ...unlinked, round, again: again.copy(token), found_at: now, visit: null, seed_ref: null };
}

export const withdrawalWrites = ({ job, id }: Recheck, withdrawn_at: number): Write[] => [
  tombstone(topics.corpus, id),
  write(topics.withdrawals, { id, job, fingerprints: NO_FINGERPRINTS, withdrawn_at }),
];

/** This file alone writes to `corpus` and `withdrawals`, so the topic and the table always agree. */
export function decisionWrites(decision: Decision, jobs: JobBook, now: number): Write[] {
  const { version, isOutdated, withdrawnAt, orphans, affected } = decision;
  const { space: job, owner: id } = ownerOf(version);
  const writes = isDraft(version) && !isOutdated ? draftWrites(version, decision, jobs, now) : [];
  if (isDraft(version) && version.link.seed_ref)
    writes.push(...answerTo(version.link, answerOf(version, decision), now));
  if (withdrawnAt !== undefined) {
    writes.push(...withdrawalWrites({ job, id }, withdrawnAt));
    // If this stage was behind, its `kept` came after the deletion's own verdict, and would stand.
    if (!isDraft(version) && !isOutdated) writes.push(write(topics.verdicts, { ...version.verdict, decided_at: now }));
  }
  return [
    ...writes,
    ...orphans.map((orphan) => write(topics.links, linkOf(orphan, jobs, now))),
    ...affected.map((id) => write(topics.rechecks, { job, id })),
  ];
}
