import type { OutgoingMessage } from '../bus.ts';
import type { LevelLog } from './level-bus-log.ts';

/** As `Bus.backlog` says. Nothing is trimmed from the logs until it ends. */
export async function* backlogOf(
  logs: { log: LevelLog; readers: readonly string[] }[],
): AsyncGenerator<OutgoingMessage[]> {
  const starts = logs.map(({ log, readers }) => {
    const slowest = readers.map((group) => log.committed(group)).reduce((a, b) => (b.chunk < a.chunk ? b : a), log.end);
    // A copy, since another backlog may start at the same mark.
    const start = { ...slowest };
    log.pins.add(start);
    return { log, start };
  });
  try {
    yield [];
    for (const { log, start, end } of starts.map((each) => ({ ...each, end: each.log.end }))) {
      for (let from = start; from.chunk < end.chunk; ) {
        const { messages, next } = await log.read(from);
        from = next;
        yield messages.map((message) => ({ ...message, topic: log.name }));
      }
    }
  } finally {
    for (const { log, start } of starts) log.pins.delete(start);
  }
}
