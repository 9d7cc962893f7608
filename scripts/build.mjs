// npm run build
import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { bundle } from './bundle.mjs';

// tsc leaves the output of deleted sources behind, and that would be packed.
rmSync('dist', { recursive: true, force: true });
const { status } = spawnSync('tsc && tsc -p dashboard/page', { stdio: 'inherit', shell: true });
if (status !== 0) process.exit(status ?? 1);
cpSync('dashboard/page', 'dist/dashboard/page', { recursive: true, filter: (path) => !/\.(ts|json)$/.test(path) });
await bundle();

const { bin } = JSON.parse(readFileSync('package.json', 'utf8'));
for (const program of Object.values(bin).filter(existsSync)) chmodSync(program, 0o755);
