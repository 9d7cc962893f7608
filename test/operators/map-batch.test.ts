import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { Subject } from 'rxjs';
import { expect, test } from 'vitest';
import { mapBatchInOrder } from '../../operators/map-batch.ts';

test('batches come out in order, and the results of earlier ones are let go', async () => {
  setFlagsFromString('--expose-gc');
  const collectGarbage = runInNewContext('gc');
  const [source, order, results] = [new Subject(), [], []];
  async function step([turns]) {
    for (let turn = 0; turn < turns; turn++) await setImmediate();
    return [{ turns }];
  }
  source.pipe(mapBatchInOrder(step, 3)).subscribe(({ values: [result] }) => {
    order.push(result.turns);
    results.push(new WeakRef(result));
  });

  for (const turns of [3, 1, 2]) source.next({ values: [turns] });
  await expect.poll(() => order).toEqual([3, 1, 2]);
  await setImmediate();
  collectGarbage();
  expect(results[0].deref()).toBeUndefined();
  source.complete();
});
