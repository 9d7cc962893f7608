import { z } from 'zod';

/** The job settings that exist to be changed while a crawl runs. */
export const steeringFields = {
  minPriority: z.coerce
    .number<number | string>({ error: 'expected a number' })
    .optional()
    .describe('Degraded mode: only URLs whose seed has at least this priority are fetched. The rest stay queued.'),
};
