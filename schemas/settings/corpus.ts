import { z } from 'zod';
import { listedDomain } from '../../support/listed-domain.ts';
import { exclusionFields } from './exclusions.ts';
import { flags } from './flags.ts';
import { items } from './items.ts';
import { choice, duration, list, section, size, toggle } from './kinds.ts';
import { maskKinds } from './mask.ts';
import { languageCode, quality } from './quality.ts';
import { scoreFields } from './scores.ts';
import { stepFields } from './steps.ts';

const TEN_YEARS_MS = 3650 * 86_400_000;

const domain = z.string().refine(listedDomain, 'expected a domain such as example.org');
const keyword = z.coerce.string<string>().regex(/[\p{L}\p{N}]/u, 'expected a word or phrase');
const paths = () => list(z.string().min(1)).prefault([]);

/** The job settings that decide what enters the corpus. */
export const corpusFields = {
  filter: choice('default', 'none')
    .prefault('default')
    .describe('`none` keeps short, low-quality and duplicate text. Opt-outs, `languages` and block lists still hold.')
    .register(flags, { group: 'Corpus', value: 'filter' }),
  languages: list(languageCode(), { commas: true })
    .transform((codes) => codes.filter((code) => code !== 'all'))
    .prefault([])
    .describe('Languages to keep, as ISO 639 codes such as `zh,en`. All by default.')
    .register(flags, { group: 'Corpus', value: 'codes' }),
  block: section({
    domains: list(domain, { commas: true }).prefault([]).describe('Store nothing from these or their subdomains.'),
    keywords: list(keyword).prefault([]).describe('Drop pages that hold one of these words or phrases, in any case.'),
  }).prefault({}),
  mask: maskKinds
    .prefault([])
    .describe('What to replace in the text: `email`, `ip`, `phone`, `card`, `iban`, `id`, `key` or `all`.')
    .register(flags, { group: 'Corpus', value: 'kinds' }),
  keepDropped: duration()
    .refine((ms) => ms <= TEN_YEARS_MS, 'expected at most 3650d')
    .prefault('7d')
    .describe('How long the text of a dropped page stays in `verdicts`.'),
  quality: quality.prefault({}),
  ...scoreFields,
  ...exclusionFields,
  items: items.prefault({}).describe('Rules, by name, that read structured fields from pages into the table `items`.'),
  itemsDespiteNoindex: toggle()
    .prefault(false)
    .describe('Store the items of a JSON response whose only opt-out is [`noindex`](apis.md#apis-that-say-noindex).'),
};

/** These name files, so each worker has its own: publishing a job can make no worker read, write or run one. */
export const corpusWorkerFields = {
  ...stepFields,
  warc: z
    .string()
    .min(1)
    .optional()
    .describe('A folder in which the parse stage archives responses as WARC files.')
    .register(flags, { group: 'Job', value: 'dir' }),
  warcFileSize: size().prefault('1GB').describe('The size at which a new WARC file is started.'),
  blockFiles: section({
    domains: paths().describe('Files of domains, one a line, added to `block.domains` for every job.'),
    keywords: paths().describe('Files of keywords, one a line, added to `block.keywords` for every job.'),
  }).prefault({}),
};
