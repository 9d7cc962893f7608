/** Any other verdict names a rule that dropped a page after reading it. */
const VERDICT_CLASSES = {
  kept: ['kept', 'items'],
  held: ['review', 'accepted'],
  failed: ['failed', 'http-error', 'gone'],
  /** No page was read, or none was expected. */
  skipped: ['robots-disallowed', 'out-of-scope', 'forgotten', 'trap', 'unwanted-type', 'redirect', 'sitemap', 'feed'],
};

export type VerdictClass = keyof typeof VERDICT_CLASSES | 'dropped';

const CLASS_BY_VERDICT = new Map(
  Object.entries(VERDICT_CLASSES).flatMap(([kind, verdicts]) => verdicts.map((name) => [name, kind as VerdictClass])),
);

export const classOf = (verdict: string): VerdictClass => CLASS_BY_VERDICT.get(verdict) ?? 'dropped';
