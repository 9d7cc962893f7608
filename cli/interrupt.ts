import { EXIT_STATUSES } from './exit-statuses.ts';
import { terminal } from './terminal.ts';

/** One Ctrl-C can arrive twice: from the terminal, and from a launcher such as npx. Signals this close count as one. */
const ECHO_MS = 500;

/** Aborts at the first SIGINT or SIGTERM. A later one ends the process, which loses nothing but time. */
export function interruption(
  farewell = 'Stopping: storing what was fetched. Interrupt again to quit now.',
): AbortSignal {
  const abort = new AbortController();
  let firstAt: number | undefined;
  const interrupt = () => {
    if (firstAt !== undefined && performance.now() - firstAt > ECHO_MS) process.exit(EXIT_STATUSES.failed.status);
    if (firstAt === undefined) terminal.log.info(farewell);
    firstAt ??= performance.now();
    abort.abort();
  };
  process.on('SIGINT', interrupt).on('SIGTERM', interrupt);
  return abort.signal;
}
