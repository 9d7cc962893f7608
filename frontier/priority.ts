import type { Link } from '../schemas/records/link.ts';
import { RANKS } from './shelves.ts';

const RANKS_PER_PRIORITY = 16;

/** Lower is fetched sooner: breadth first, within each priority. */
export function rankOf({ priority, depth }: Link): number {
  const rank = Math.round(RANKS / 2 - priority * RANKS_PER_PRIORITY + depth);
  return Math.min(RANKS - 1, Math.max(0, rank));
}
