import type { Link } from '../../schemas/records/link.ts';
import { type Write, write } from '../../schemas/topic.ts';
import { topics } from '../../schemas/topics.ts';

const PER_RECORD = 500;

/** Records where newly queued links were found. A URL that is asked for again keeps its first origin. */
export function originsOf(admitted: Link[]): Write[] {
  const origins = admitted
    .filter(({ again }) => again === '')
    .map(({ job, url, kind, parent, anchor, seed, depth, priority, found_at }) => {
      return { job, url, kind, parent: parent ?? '', anchor, seed, depth, priority, found_at };
    });
  return Array.from({ length: Math.ceil(origins.length / PER_RECORD) }, (_, index) =>
    write(topics.origins, { origins: origins.slice(index * PER_RECORD, (index + 1) * PER_RECORD) }),
  );
}
