import { hash } from 'node:crypto';
import type { Claim, Claims } from '../backends/claims.ts';
import type { SeedResult } from '../schemas/records/result.ts';

/** No job can have this name. */
const SPACE = 'answers/';

/** The outcome claims the seed, as a document claims its text. So a replay is granted, and another outcome is not. */
const claimOf = ({ id, outcome, reason }: SeedResult): Claim => ({
  space: SPACE,
  owner: hash('sha256', `${outcome} ${reason}`).slice(0, 32),
  fingerprints: [Buffer.from(id, 'hex').readBigInt64BE()],
});

/** Leaves out each answer whose seed has had another one. */
export async function firstAnswers(answers: SeedResult[], claims: Pick<Claims, 'claim'>): Promise<SeedResult[]> {
  const conflicts = await claims.claim(answers.map(claimOf));
  return answers.filter((_, index) => !conflicts[index]);
}
