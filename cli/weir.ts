#!/usr/bin/env node
import { Command, CommanderError } from 'commander';
import { UsageError, WeirError } from '../support/errors.ts';
import { VERSION } from '../support/version.ts';
import { addCommands } from './commands.ts';
import { EXIT_STATUSES } from './exit-statuses.ts';
import { terminal } from './terminal.ts';

function exitStatusOf(error: unknown): number {
  const { done, failed, usage } = EXIT_STATUSES;
  if (error instanceof CommanderError) return (error.exitCode === 0 ? done : usage).status;
  // Anything else is a fault in Weir itself, and its stack belongs in the bug report.
  const isExpected = error instanceof WeirError || (error instanceof Error && 'syscall' in error);
  if (isExpected) terminal.log.error(error.message);
  else terminal.crash(error);
  return (error instanceof UsageError ? usage : failed).status;
}

// A pipe's reader, such as `head`, closes it once it has enough. That is not a failure.
process.stdout.on('error', (error: NodeJS.ErrnoException) =>
  process.exit(error.code === 'EPIPE' ? 0 : exitStatusOf(error)),
);

const program = new Command('weir')
  .description('A streaming web crawler that builds text corpora for language models.')
  .version(VERSION)
  .configureOutput({ outputError: (text, write) => write(text.replace(/\n(?=.)/g, ' ')) })
  .exitOverride();
addCommands(program);
// `weir --help` and `weir --version` name no command, so they need not wait for the settings' schemas to load.
if (process.argv.slice(2).some((word) => !word.startsWith('-'))) {
  const { addSettingFlags } = await import('./setting-flags.ts');
  addSettingFlags(program);
}

try {
  await program.parseAsync();
} catch (error) {
  process.exitCode = exitStatusOf(error);
}
// An open standard input, or a client that is still retrying, must not keep a finished command alive.
await Promise.all(
  [process.stdout, process.stderr].map((stream) => new Promise((resolve) => stream.write('', resolve))),
);
process.exit();
