import { count, duration, positive } from './kinds.ts';
import { retention } from './retention.ts';

export const fleetFields = {
  workerWeight: positive()
    .optional()
    .describe("This worker's share of the partitions, against the others' weights. Its cores, up to 8, by default."),
  shedAfter: duration()
    .prefault('2m')
    .describe('A worker that is overloaded for this long, while another has room, takes fewer partitions.'),
  maxDocumentLag: count(1)
    .prefault(500_000)
    .describe('Fetching pauses while this many documents wait to be curated or stored.'),
  stopTimeout: duration()
    .prefault('20s')
    .describe('How long a worker that is told to stop waits for its back ends, before it quits without them.'),
  retention: retention.prefault({}),
};
