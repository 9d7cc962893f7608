import { RENDER_CAUSES, RENDER_OUTCOMES } from '../../schemas/records/render.ts';
import type { UrlFacts } from './url-facts.ts';

/** Why a page seemed to need its scripts, and what came of that. */
export function tellRendering({ rendering, verdict }: UrlFacts): string | undefined {
  if (!rendering) return verdict?.verdict === 'script-shell' ? 'none. See --render auto' : undefined;
  const { cause, outcome, detail, requests, refused } = rendering;
  const traffic = requests + refused > 0 ? ` (requests: ${requests} answered, ${refused} refused)` : '';
  return `${RENDER_CAUSES[cause]}, and ${RENDER_OUTCOMES[outcome]}${traffic}${detail && `: ${detail}`}`;
}
