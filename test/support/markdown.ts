import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { scratchFolder } from './scratch.ts';
import { QUICKLY } from './weir.ts';

const ROOT = fileURLToPath(new URL('../../', import.meta.url));
/** A fenced block, and the comment on the line before it, if there is one. */
const BLOCK = /(?:^<!-- (.*) -->\n+)?^```(\w*)\n([\s\S]*?)^```$/gm;

/** A folder with the program `weir`, whose crawls may reach loopback and are quick. A page's own flags come later, and win. */
function folderWithWeir() {
  const folder = scratchFolder();
  const weir = `'${process.execPath}' '${join(ROOT, 'dist/cli/weir.js')}'`;
  const script = `#!/bin/sh
case "$1" in crawl|seed|run) command=$1; shift; exec ${weir} "$command" ${QUICKLY.join(' ')} "$@";; esac
exec ${weir} "$@"
`;
  writeFileSync(join(folder, 'weir'), script, { mode: 0o755 });
  return folder;
}

async function runScript(script, cwd, env) {
  const child = spawn('bash', ['-e', '-o', 'pipefail', '-c', script], { cwd, env, detached: true });
  const result = { script, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'])
    child[name].setEncoding('utf8').on('data', (text) => Object.assign(result, { [name]: result[name] + text }));
  onTestFinished(() => void (child.exitCode === null && process.kill(-child.pid, 'SIGKILL')));
  const [status] = await once(child, 'close');
  if (status !== 0) throw new Error(`Exit status ${status} from:\n${script}\n${result.stderr}`);
  return result;
}

/**
 * Runs the `sh` blocks of a Markdown page in their order, in the folder of a `weirIn`, and throws if a command fails.
 * `replace` maps text to what stands for it, such as `https://example.org` to a test site's origin. A comment before a
 * block changes what is done with it: `<!-- not run: why -->` leaves it out, and `<!-- file: weir.yaml -->` saves it
 * under that name. Gives each block's `script`, `stdout` and `stderr`.
 */
export async function runMarkdown(page, { folder, env }, replace = {}) {
  const text = Object.entries(replace).reduce(
    (whole, [from, to]) => whole.replaceAll(from, to),
    readFileSync(join(ROOT, page), 'utf8'),
  );
  const withWeir = { ...env, PATH: [folderWithWeir(), env.PATH].join(delimiter) };
  const results = [];
  for (const [, comment = '', language, body] of text.matchAll(BLOCK)) {
    if (comment.startsWith('file: ')) {
      const path = join(folder, comment.slice('file: '.length));
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, body);
    } else if (language === 'sh' && !comment.startsWith('not run'))
      results.push(await runScript(body, folder, withWeir));
  }
  if (results.length === 0) throw new Error(`${page} has no commands to run`);
  return results;
}
