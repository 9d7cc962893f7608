import type { Claim, Claims, Conflict } from '../claims.ts';
import type { Argument, RedisStore } from './redis-store.ts';

export class RedisClaims implements Claims {
  constructor(private readonly store: RedisStore) {}

  async claim(claims: Claim[]): Promise<(Conflict | null)[]> {
    const answers = await Promise.all(
      claims.map((claim) => this.store.write<[] | [Buffer, number]>(wordsOf('claim', claim))),
    );
    return answers.map((met) => (met.length === 0 ? null : { owner: met[0].toString('hex'), index: met[1] }));
  }

  async release(claims: Claim[]): Promise<void> {
    await Promise.all(claims.map((claim) => this.store.write(wordsOf('unclaim', claim))));
  }

  close(): Promise<void> {
    return this.store.drained();
  }
}

function wordsOf(name: string, { space, owner, fingerprints }: Claim): Argument[] {
  return [name, space, Buffer.from(owner, 'hex'), fingerprints.length, ...fingerprints.map(String)];
}
