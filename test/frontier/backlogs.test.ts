import { expect, test } from 'vitest';
import { backlogByHost, readBacklogs } from '../../frontier/queues/backlogs.ts';

const queueOf = (job, host, size) => ({ group: `ready/${job}`, origin: `https://${host}`, size });

test('of very many hosts only the longest queues and the named ones are listed, and no URL goes uncounted', async () => {
  const short = Array.from({ length: 20_000 }, (_, n) => queueOf('wide', `h${n}.test`, 1));
  const queues = [...short, queueOf('wide', 'long.test', 50), queueOf('small', 'long.test', 2)];
  const backlogs = await readBacklogs({ queues: async () => queues }, 1, ['h19999.test']);

  expect(backlogs.get('small')).toEqual({ listed: [{ host: 'long.test', urls: 2 }], others: { hosts: 0, urls: 0 } });
  expect(backlogs.get('wide')).toMatchObject({ listed: { length: 12_001 }, others: { hosts: 8000, urls: 8000 } });
  const byHost = backlogByHost(backlogs, '');
  expect([byHost.get('long.test'), byHost.get('h19999.test')]).toEqual([52, 1]);
});
