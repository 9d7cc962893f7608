import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { unusedPort } from '../web/servers.ts';
import { scratchFolder } from './scratch.ts';

export const PASSWORD = 'hunter2';

async function start(program, argumentsFor) {
  const port = await unusedPort();
  const child = spawn(program, argumentsFor(port), { stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  await once(child, 'spawn');
  await vi.waitFor(() => once(connect(port, '127.0.0.1').end(), 'connect'), 20_000);
  return port;
}

/** Each gives its port, and sends from `exit`, which tells its requests from direct ones. */
export const tinyproxy = (exit) =>
  start('tinyproxy', (port) => {
    const file = join(scratchFolder(), 'conf');
    writeFileSync(file, `Port ${port}\nListen 127.0.0.1\nBind ${exit}\nTimeout 60\nBasicAuth weir ${PASSWORD}\n`);
    return ['-d', '-c', file];
  });

export const microsocks = (exit) =>
  start('microsocks', (port) => `-i 127.0.0.1 -p ${port} -b ${exit} -u weir -P ${PASSWORD}`.split(' '));
