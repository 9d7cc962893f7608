import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { statesOfFilterFiles, withChangedFiles } from '../../api/rerun/filter-files.ts';
import { newJobRecord } from '../../jobs/job-table.ts';
import { workerSettings } from '../../schemas/settings/worker.ts';
import { scratchFolder } from '../support/scratch.ts';

test('a filter has changed when its file was edited, or when a process gains or loses one', () => {
  const file = join(scratchFolder(), 'list.txt');
  const statesOf = (job, worker) => statesOfFilterFiles(newJobRecord('a', job, 0), workerSettings.parse(worker));
  const [job, worker] = [{ scores: { mine: { model: file } } }, { blockFiles: { keywords: [file] } }];
  writeFileSync(file, 'casino');
  const before = statesOf(job, worker);
  expect(withChangedFiles(before, statesOf(job, worker))).toEqual([]);
  expect(withChangedFiles(before, statesOf({}, { steps: [file] }))).toEqual(['blockFiles', 'steps']);
  writeFileSync(file, 'casino\npoker');
  expect(withChangedFiles(before, statesOf(job, worker))).toEqual(['blockFiles', 'scores.mine.model']);
});
