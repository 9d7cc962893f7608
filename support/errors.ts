/** A failure that the user can act on. It is shown as one line, with no stack trace. */
export class WeirError extends Error {
  override name = 'WeirError';
}

/** Bad usage or bad settings. The command exits with status 2. */
export class UsageError extends WeirError {
  override name = 'UsageError';
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
