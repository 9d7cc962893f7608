/** The script of a report's file. The build bundles it with the dashboard's drawing code, as dist/dashboard/report.js. */
import { byId } from '../dom.ts';
import { boundCard } from './bound-chooser.ts';
import { contentsCards, namedCard } from './contents.ts';
import { type SampleSource, sampleList } from './samples.ts';
import type { Report } from './wire.ts';

const { contents, random, samples }: Report = JSON.parse(byId('data').textContent ?? '');
const byItsId = new Map(samples.map((sample) => [sample.id, sample]));
const source: SampleSource = { read: async (ids) => ids.flatMap((id) => byItsId.get(id) ?? []) };

const list = sampleList(source);
void list.show(random);
const subject = contents.job ? `Job ${contents.job}` : 'All jobs';
byId('subject').textContent =
  `${subject}, as of ${new Date(contents.readAt).toISOString().slice(0, 16).replace('T', ' ')} UTC`;
byId('report').append(
  ...contentsCards(contents, source),
  boundCard(contents, source),
  namedCard('random', 'Random samples', list.element),
);
