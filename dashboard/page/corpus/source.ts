import { go } from '../address.ts';
import { ask } from '../server.ts';
import { storyOf } from '../story.ts';
import type { SampleSource } from './samples.ts';

export const fromServer: SampleSource = {
  read: (ids) => ask('samples', { ids: ids.join() }),
  open: (sample) => go(storyOf(sample.url, sample)),
};

/** A place among the ids, which are hexadecimal, for a random sample to start at. */
export const randomStart = (): string =>
  Math.floor(Math.random() * 2 ** 32)
    .toString(16)
    .padStart(8, '0');
