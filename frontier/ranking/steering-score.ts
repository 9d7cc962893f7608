import type { JobSettings } from '../../schemas/settings/job.ts';
import { NO_SCORE } from '../../schemas/settings/priority.ts';
import { BUILT_IN_SCORE } from '../../schemas/settings/scores.ts';

type Settings = Pick<JobSettings, 'ranking' | 'scores' | 'items'>;

/** A user's own scorer says best what they want. A job with item rules wants fields, whatever the text around them. */
function nameOf({ ranking, scores, items }: Settings): string {
  if (ranking.score !== undefined) return ranking.score;
  const own = Object.keys(scores).find((name) => scores[name]?.model);
  return Object.keys(items).length > 0 ? NO_SCORE : (own ?? BUILT_IN_SCORE);
}

/** What the ranker learns of a page that was kept. One without the score counts in full. */
export function steeringScoreOf(scores: Record<string, number>, settings: Settings): number {
  const name = nameOf(settings);
  return name !== NO_SCORE && Object.hasOwn(scores, name) ? (scores[name] as number) : 1;
}

/** A site's high score moves this far towards a score above it, and towards one below it. */
const [RISE, FALL] = [0.3, 0.01];

/**
 * A list is worth somewhat less than the texts that it leads to, so texts that score only a little lower than those would
 * always come before it. This widens the gap: a score under its site's recent high is marked down by the square of their ratio.
 */
export class ScoreContrast<Site extends object> {
  readonly #highs = new WeakMap<Site, number>();

  widened(site: Site, score: number): number {
    const high = this.#highs.get(site) ?? score;
    this.#highs.set(site, high + (score - high) * (score > high ? RISE : FALL));
    return score < high ? score * (score / high) ** 2 : score;
  }
}
