import type { Draft } from '../../schemas/records/document.ts';
import type { VerdictName } from '../../schemas/verdicts.ts';
import { type Answer, answerBy } from '../../seeds/answers.ts';
import { duplicateKind } from '../duplicates/signature.ts';
import type { Decision } from './curator.ts';
import type { Status } from './document-state.ts';

const VERDICT_OF: Record<Status, VerdictName> = {
  kept: 'kept',
  duplicate: 'duplicate',
  repeat: 'repeat',
  deleted: 'gone',
  forgotten: 'forgotten',
  rejected: 'rejected',
};

/** What a decision means for the seed that brought the draft. If a later fetch has been decided, that one holds. */
export function answerOf({ document: { url } }: Draft, { status = 'deleted', conflict, repeat }: Decision): Answer {
  const verdict = conflict ? duplicateKind(conflict.index) : VERDICT_OF[status];
  return answerBy({ verdict, detail: conflict?.owner ?? repeat?.source ?? '', url });
}
