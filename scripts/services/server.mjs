import { spawn } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { closeSync, mkdtempSync, openSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isInstalled } from '../system-packages.mjs';

const START_TIMEOUT_MS = 180_000;

// A server then dies with the process that started it, even if that is killed outright.
const TIED_TO_PARENT = isInstalled('setpriv') ? ['setpriv', '--pdeathsig', 'KILL'] : [];

const portsGiven = new Set();

/** A free port below the ephemeral range, where no outgoing connection can take it while its server restarts. */
export async function freePort() {
  for (;;) {
    const port = randomInt(12_000, 32_000);
    const isFree = await new Promise((resolve) => {
      const probe = createServer().once('error', () => resolve(false));
      probe.listen(port, '127.0.0.1', () => probe.close(() => resolve(true)));
    });
    if (isFree && !portsGiven.has(port)) {
      portsGiven.add(port);
      return port;
    }
  }
}

export const dataFolder = (name) => mkdtempSync(join(tmpdir(), `weir-${name}-`));

export const answersHttp = (url) =>
  fetch(url, { signal: AbortSignal.timeout(5000) }).then(
    (response) => response.text().then(() => response.ok),
    () => false,
  );

/**
 * Starts `command` in `folder` and resolves once `isReady(output)` says so. The result's `stop`, `start` and `restart`
 * keep the ports and the data, `signal` can freeze the server, and `close` ends it and deletes the folder.
 */
export async function startServer({ name, address, folder, command, env, isReady }) {
  const logFile = join(folder, 'server.log');
  let child;
  let exited;

  async function start() {
    const [program, ...args] = [...TIED_TO_PARENT, ...command];
    const log = openSync(logFile, 'w');
    // In a process group of its own, the server outlasts Ctrl-C for as long as its clients need to stop cleanly.
    child = spawn(program, args, {
      cwd: folder,
      env: { ...process.env, ...env },
      stdio: ['ignore', log, log],
      detached: true,
    });
    closeSync(log);
    let hasExited = false;
    exited = new Promise((resolve) => child.once('exit', resolve).once('error', resolve)).then(() => {
      hasExited = true;
    });
    const deadline = Date.now() + START_TIMEOUT_MS;
    const output = () => readFileSync(logFile, 'utf8');
    while (!(await isReady(output()))) {
      if (hasExited || Date.now() > deadline) throw new Error(`${name} did not start:\n${output().slice(-2000)}`);
      await sleep(100);
    }
  }

  async function stop(signal = 'SIGKILL') {
    child.kill(signal);
    await exited;
  }

  async function restart(signal) {
    await stop(signal);
    await start();
  }

  async function close() {
    await stop();
    rmSync(folder, { recursive: true, force: true });
  }

  try {
    await start();
  } catch (error) {
    await close();
    throw error;
  }
  return { address, folder, start, stop, restart, close, pid: () => child.pid, signal: (signal) => child.kill(signal) };
}
