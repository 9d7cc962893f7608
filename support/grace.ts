/** The result of `work`, or undefined if it fails or takes longer than `graceMs`. */
export async function withGrace<Result>(work: Promise<Result>, graceMs: number): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const expired = new Promise<undefined>((resolve) => {
    timer = setTimeout(resolve, graceMs, undefined);
  });
  return Promise.race([work.catch(() => undefined), expired]).finally(() => clearTimeout(timer));
}
