export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

/** Polls until `holds` is true, or until `limitMs` has passed. Returns which. */
export async function until(
  holds: () => boolean | Promise<boolean>,
  everyMs: number,
  limitMs = Infinity,
): Promise<boolean> {
  const deadline = performance.now() + limitMs;
  while (!(await holds())) {
    if (performance.now() >= deadline) return false;
    await sleep(everyMs);
  }
  return true;
}
