import { z } from 'zod';
import { messageOf } from '../../support/errors.ts';
import { compilePattern } from '../../support/url-pattern.ts';
import { VERSION } from '../../support/version.ts';
import { accountFields } from './accounts.ts';
import { corpusFields } from './corpus.ts';
import { flags } from './flags.ts';
import { headers, headerValue } from './headers.ts';
import { follow } from './items.ts';
import { choice, count, duration, list, positive, section, toggle } from './kinds.ts';
import { limits } from './limits.ts';
import { poolJobFields } from './pool.ts';
import { priorityFields } from './priority.ts';
import { renderingJobFields } from './rendering.ts';
import { revisitFields } from './revisits.ts';
import { scheduleFields } from './schedule.ts';
import { steeringFields } from './steering.ts';

const urlPattern = () =>
  z.string().check(({ value, issues }) => {
    try {
      compilePattern(value);
    } catch (error) {
      issues.push({ code: 'custom', message: messageOf(error), input: value });
    }
  });

export const hostOverrides = section({
  maxRate: positive().optional(),
  maxConnections: count(1).optional(),
  timeout: duration().optional(),
  headers: headers().optional(),
  paused: toggle().optional(),
});

/** What each job may set for itself. These reach workers through the `jobs` table. */
export const jobFields = {
  scope: choice('host', 'domain', 'prefix', 'any')
    .prefault('host')
    .describe('Which links are followed, measured from the seeds.')
    .register(flags, { group: 'Scope', value: 'scope' }),
  include: list(urlPattern())
    .prefault([])
    .describe('Follow only links that match one of these patterns.')
    .register(flags, { group: 'Scope', value: 'pattern', repeatable: true }),
  exclude: list(urlPattern())
    .prefault([])
    .describe('Follow no link that matches one of these patterns.')
    .register(flags, { group: 'Scope', value: 'pattern', repeatable: true }),
  sitemaps: toggle().prefault(true).describe('Follow the sitemaps and feeds that robots.txt and pages point to.'),
  follow: follow.prefault([]).describe('More [places to take links from](apis.md), such as `{ json: $.next }`.'),
  maxPages: count(1)
    .optional()
    .describe('Most pages to fetch for the job, over all runs and workers.')
    .register(flags, { group: 'Scope', value: 'n' }),
  maxPagesPerHost: count(1)
    .optional()
    .describe('Most pages to fetch from one host.')
    .register(flags, { group: 'Scope', value: 'n' }),
  maxDepth: count()
    .optional()
    .describe('Most links to follow from a seed. Depth 0 fetches the seeds only.')
    .register(flags, { group: 'Scope', value: 'n' }),
  maxRate: positive()
    .prefault(2)
    .describe('Ceiling of requests a second for each host.')
    .register(flags, { group: 'Requests', value: 'n' }),
  maxConnections: count(1)
    .prefault(2)
    .describe('Ceiling of open requests for each host.')
    .register(flags, { group: 'Requests', value: 'n' }),
  timeout: duration()
    .prefault('30s')
    .describe('Deadline of one whole request.')
    .register(flags, { group: 'Requests', value: 'duration' }),
  retries: count()
    .prefault(3)
    .describe('Further attempts after a failure that may pass.')
    .register(flags, { group: 'Requests', value: 'n' }),
  userAgent: headerValue()
    .prefault(`weir/${VERSION}`)
    .describe('The name that sites see and that robots.txt is matched against.')
    .register(flags, { group: 'Requests', value: 'text' }),
  purpose: choice('training', 'search', 'archive')
    .prefault('training')
    .describe('What the corpus is for, which decides the opt-outs that apply.')
    .register(flags, { group: 'Corpus', value: 'purpose' }),
  headers: headers()
    .prefault({})
    .describe("Extra request headers. [Credentials](fetching.md#credentials) go only to the seeds' origins."),
  ...accountFields,
  hosts: z
    .record(z.string(), hostOverrides)
    .prefault({})
    .describe('`maxRate`, `maxConnections`, `timeout`, `headers` and `paused` for one host, or for `*.example.org`.'),
  limits: limits.prefault({}),
  ...renderingJobFields,
  ...priorityFields,
  ...revisitFields,
  ...scheduleFields,
  ...corpusFields,
  ...steeringFields,
  ...poolJobFields,
};

export const jobSettings = section(jobFields);

export type JobSettings = z.output<typeof jobSettings>;
