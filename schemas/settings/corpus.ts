import { choice } from './kinds.ts';

/** The job settings that decide what enters the corpus. */
export const corpusFields = {
  filter: choice('default', 'none')
    .prefault('default')
    .describe('`none` keeps short, low-quality and duplicate text. Opt-outs still hold.'),
};
