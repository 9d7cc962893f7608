import type { ControlSettings } from '../schemas/settings/control.ts';
import { type Outcome, spendsAttempt } from './outcome.ts';

const SOON_MS = [1000, 3000] as const;
const LATER_MS = [10_000, 60_000] as const;

/** The wait before another attempt, after `spent` failures that counted. `chance` lies in [0, 1). */
export function retryDelayMs(outcome: Outcome, spent: number, settings: ControlSettings, chance: number): number {
  if (!spendsAttempt(outcome)) return 0;
  if (outcome.retryAfterMs !== undefined) return Math.min(outcome.retryAfterMs, settings.maxRetryAfter);
  const [least, most] = outcome.retry === 'later' ? LATER_MS : SOON_MS;
  return Math.min((least + chance * (most - least)) * 2 ** (spent - 1), settings.maxRetryAfter);
}

export const mayRetry = (outcome: Outcome, spent: number, retries: number): boolean =>
  outcome.retry !== 'never' && spent <= retries;
