import type { Claim, Claims, Conflict } from '../claims.ts';
import { fingerprintKey, KIND } from './keys.ts';
import type { LevelStore, Turn } from './level-store.ts';

export class LevelClaims implements Claims {
  constructor(private readonly store: LevelStore) {}

  claim(claims: Claim[]): Promise<(Conflict | null)[]> {
    return this.decideEach(claims, (turn, owner, keys) => {
      for (const [index, key] of keys.entries()) {
        const holder = turn.get(key);
        if (holder && !holder.equals(owner)) return { owner: holder.toString('hex'), index };
      }
      for (const key of keys) turn.set(key, owner);
      return null;
    });
  }

  async release(claims: Claim[]): Promise<void> {
    await this.decideEach(claims, (turn, owner, keys) => {
      for (const key of keys) if (turn.get(key)?.equals(owner)) turn.set(key, undefined);
    });
  }

  close(): Promise<void> {
    return this.store.drained();
  }

  private decideEach<Answer>(
    claims: Claim[],
    decide: (turn: Turn, owner: Buffer, keys: Buffer[]) => Answer,
  ): Promise<Answer[]> {
    const steps = claims.map(({ space, owner, fingerprints }) => {
      const keys = fingerprints.map((fingerprint) => fingerprintKey(KIND.claim, 0, space, fingerprint));
      return this.store.step({ keys, run: (turn) => decide(turn, Buffer.from(owner, 'hex'), keys) });
    });
    return Promise.all(steps);
  }
}
