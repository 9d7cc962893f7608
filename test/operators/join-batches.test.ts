import { Subject } from 'rxjs';
import { beforeEach, expect, test, vi } from 'vitest';
import { joinPartitions } from '../../operators/join-batches.ts';
import { stopTime } from '../support/topology-driver.ts';

beforeEach(stopTime);

test('batches that arrive together become one, which answers for all of them', () => {
  const [source, joined, redeemed] = [new Subject(), [], []];
  const send = (partition, ...values) => source.next({ partition, values, receipt: () => redeemed.push(partition) });
  source.pipe(joinPartitions(4)).subscribe((batch) => joined.push(batch));
  send(0, 'a', 'b');
  send(1, 'c');
  send(2, 'd');
  send(3, 'e');
  vi.advanceTimersByTime(1);
  expect(joined.map(({ values }) => values.join(''))).toEqual(['abcd', 'e']);
  joined[0].receipt();
  expect(redeemed).toEqual([0, 1, 2]);
});
