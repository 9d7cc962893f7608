// npm test [-- VITEST_ARGUMENTS...]
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { runUnderServices } from './services/run.mjs';
import { installSystemPackages } from './system-packages.mjs';

function npm(...args) {
  if (spawnSync('npm', args, { stdio: 'inherit' }).status !== 0) throw new Error(`npm ${args.join(' ')} failed.`);
}

// The shell may be set up for a real cluster, which no test should reach.
for (const name of Object.keys(process.env)) if (name.startsWith('WEIR_')) delete process.env[name];

try {
  installSystemPackages();
  // npm ci builds too.
  if (existsSync('node_modules/.bin/vitest')) npm('run', '-s', 'build');
  else npm('ci', '--include=dev');
  process.exitCode = await runUnderServices(['node_modules/.bin/vitest', 'run', ...process.argv.slice(2)]);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
