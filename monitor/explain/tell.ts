import { classOf } from '../../schemas/verdicts.ts';
import { type Clock, utcClock } from './clock.ts';
import type { Pace } from './host-pace.ts';
import type { HostStory } from './host-story.ts';
import { reasonOf } from './reason.ts';
import { tellRendering } from './tell-rendering.ts';
import type { UrlStory } from './url-story.ts';

export type Line = [label: string, text: string];

const STATES: Record<string, string> = {
  kept: 'kept in the corpus',
  queued: 'queued, and waiting for its turn',
  retrying: 'queued, and waiting to be tried again',
  fetched: 'fetched, and waiting to be read',
  unseen:
    'never seen: it is no seed, and no link to it has been followed. Give it as a seed, or widen the scope to a page that links to it',
  'out-of-scope': 'out of scope',
  'robots-disallowed': 'disallowed by robots.txt',
  failed: 'failed, and is a dead letter',
  review: 'held for review',
  forgotten: 'forgotten, and kept out',
};

const short = (value: number): number => Number(value.toPrecision(3));
const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(', ');
const tally = (counts: Record<string, number>): string =>
  joined(...Object.entries(counts).map(([name, count]) => `${count} ${name}`));

export function tellPace({ rate, reason }: Pace, clock: Clock): string {
  const why = reason.replace(/(?<=until )\S+Z$/, clock);
  return rate === 0 ? `no requests: ${why}` : `${short(rate)} requests a second: ${why}`;
}

function whereFound({ origin, redirectedFrom }: UrlStory, clock: Clock): string | undefined {
  if (!origin) return redirectedFrom && `by a redirect from ${redirectedFrom}`;
  const { parent, anchor, depth, seed, foundAt } = origin;
  const place = parent
    ? joined(`on ${parent}`, anchor && `as "${anchor}"`, `at depth ${depth} from the seed ${seed}`)
    : 'as a seed';
  return joined(place, redirectedFrom && `by a redirect from ${redirectedFrom}`, clock(foundAt));
}

function tellState({ state, limit }: UrlStory): string {
  if (limit && state === 'unseen')
    return `not reached: ${limit}, and no link to it was found within that. Raise the limit to go further`;
  if (limit) return `queued, beyond the page limit: ${limit}. Raise it to go on`;
  return STATES[state] ?? (classOf(state) === 'dropped' ? `dropped: ${state}` : state);
}

function tellUrl(story: UrlStory, clock: Clock): [string, string | undefined][] {
  const { state, robots, verdict, document, deadLetter, minPriority } = story;
  const isWaiting = state === 'queued' || state === 'retrying';
  return [
    ['URL', story.url],
    ['Job', story.job],
    ['State', tellState(story)],
    ['Forgotten', story.forgottenAs && `by weir forget ${story.forgottenAs}`],
    ['Held back', isWaiting && minPriority !== undefined ? `its priority is under minPriority ${minPriority}` : ''],
    ['Found', whereFound(story, clock)],
    ['Scope', story.outOfScope ? `out of scope: ${story.outOfScope}` : 'in scope'],
    [
      'robots.txt',
      robots
        ? joined(
            robots.allowed ? 'allowed' : 'disallowed',
            robots.rule && `by "${robots.rule}"`,
            `read ${clock(robots.fetchedAt)}`,
          )
        : 'not read yet',
    ],
    ...story.attempts.map(({ at, status, reason, address, latencyMs }, index): Line => {
      const answer = joined(status > 0 && `status ${status}`, reason !== `http-${status}` && reason);
      return [
        `Attempt ${index + 1}`,
        joined(clock(at), answer, `${latencyMs} ms`, address ? `through ${address}` : 'direct'),
      ];
    }),
    ['Rendering', tellRendering(story)],
    ['Verdict', verdict && `${verdict.verdict}. ${reasonOf(verdict)}`],
    ['Duplicates', story.duplicateOf],
    [
      'Document',
      document && joined(`"${document.title}"`, document.language, `${document.words} words`, `id ${document.id}`),
    ],
    ...story.copies.map((copy): Line => ['Repeated by', copy]),
    ['Dead letter', deadLetter && `from the ${deadLetter.stage} stage. See weir retry --cause ${deadLetter.reason}`],
    ['Host', isWaiting ? tellPace(story.pace, clock) : ''],
  ];
}

const tellHost = (
  { host, pace, realRate, queued, requests, failures, verdicts, forgottenAs }: HostStory,
  clock: Clock,
) =>
  [
    ['Host', host],
    ['Forgotten', forgottenAs && `by weir forget ${forgottenAs}`],
    ['Rate', tellPace(pace, clock)],
    ['Real rate', realRate === undefined ? '' : `${short(realRate)} requests a second`],
    ['Breaker', pace.breaker],
    ['Queued', String(queued)],
    ['Requests', String(requests)],
    ['Failures', tally(failures)],
    ['Verdicts', tally(verdicts)],
  ] satisfies [string, string | undefined][];

/** An explanation as lines of text. They can quote a site, so the caller must escape them. */
export const tell = (story: UrlStory | HostStory, clock = utcClock): Line[] =>
  (story.kind === 'url' ? tellUrl(story, clock) : tellHost(story, clock)).filter((line): line is Line =>
    Boolean(line[1]),
  );
