import { count, duration, section, size } from './kinds.ts';

export const MAX_BODY_BYTES = 15 * 1024 * 1024;

export const limits = section({
  bodySize: size()
    .refine((bytes) => bytes <= MAX_BODY_BYTES, 'expected at most 15MB, since a page travels as one message')
    .prefault('10MB')
    .describe('Largest body, as sent and once decompressed. At most 15MB.'),
  urlLength: count(1).prefault(4096).describe('Longest URL that is followed.'),
  redirects: count().prefault(10).describe('Most redirects from one URL.'),
  nesting: count(1)
    .prefault(512)
    .describe(
      'Deepest nesting of HTML elements that is kept. Deeper ones are flattened, and 32 times as deep fails the page.',
    ),
  links: count(1).prefault(50_000).describe('Most links taken from one page.'),
  sitemapSize: size().prefault('100MB').describe('Largest sitemap or feed once unpacked. The protocol allows 50MB.'),
  sitemapEntries: count(1)
    .prefault(200_000)
    .describe('Most entries taken from one sitemap. The protocol allows 50,000.'),
  parseTime: duration().prefault('30s').describe('Longest that reading one page may take.'),
  renderTime: duration()
    .prefault('15s')
    .describe("Longest that one page's scripts may run, without their waits for requests."),
  renderRequests: count(1).prefault(200).describe('Most scripts and data that one rendered page may ask for.'),
});
