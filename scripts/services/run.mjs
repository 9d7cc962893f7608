import { spawn } from 'node:child_process';
import { constants } from 'node:os';
import { SEARCH_PATH } from '../system-packages.mjs';
import { startServices } from './index.mjs';

function runCommand([program, ...args], env, stopRequested) {
  const child = spawn(program, args, {
    // npm moves to the package's root, but the command's paths start where it was typed.
    cwd: process.env.npm_lifecycle_event === 'services' ? process.env.INIT_CWD : undefined,
    env: { ...process.env, ...env, PATH: SEARCH_PATH },
    stdio: 'inherit',
  });
  stopRequested.then((signal) => {
    // A terminal has already sent Ctrl-C to the command, which would take a second one as "stop at once".
    if (signal !== 'SIGINT' || !process.stdin.isTTY) child.kill(signal);
  });
  return new Promise((resolve) => {
    child.once('exit', (status, signal) => resolve(status ?? 128 + constants.signals[signal]));
    child.once('error', (error) => {
      console.error(`Cannot run ${program}: ${error.message}`);
      resolve(127);
    });
  });
}

async function stayUp(env, stopRequested) {
  for (const [name, value] of Object.entries(env)) console.log(`export ${name}=${value}`);
  console.error('The services are up. Ctrl-C stops them and deletes their data.');
  await stopRequested;
  return 0;
}

/** Gives the command's exit status. With no command, the services stay up until a signal. */
export async function runUnderServices(command) {
  const stopRequested = new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, resolve);
  });
  const { env, close } = await startServices();
  return (command.length > 0 ? runCommand(command, env, stopRequested) : stayUp(env, stopRequested)).finally(close);
}
