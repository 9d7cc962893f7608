import type { Blame, OutcomeKind } from '../schemas/records/fetch.ts';

/**
 * What a request says of its host's load. A `refusal` means "slow down". A `strain`, which is a 503 or a timeout, may
 * mean that or be chance.
 */
export type Signal = 'served' | 'refusal' | 'strain' | 'error' | 'none';

export function signalOf(kind: OutcomeKind, blame: Blame, reason: string, isRetry: boolean): Signal {
  if (blame !== 'host') return blame === 'none' || (blame === 'url' && kind === 'rejected') ? 'served' : 'none';
  const isStrain = reason === 'timeout' || reason === 'http-503';
  if (kind === 'refused' && !isStrain) return 'refusal';
  // A URL that fails again is more likely broken itself.
  if (isRetry) return 'none';
  return isStrain ? 'strain' : 'error';
}

export const asksToSlow = (signal: Signal): boolean => signal === 'refusal' || signal === 'strain';
