import type { Command } from 'commander';
import { type Line, tell } from '../../monitor/explain/tell.ts';
import { printable } from '../../support/plain-text.ts';
import { type Flags, optionsFrom, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

const LABEL_WIDTH = 13;

export const formatStory = (lines: Line[]): string =>
  lines.map(([label, text]) => label.padEnd(LABEL_WIDTH) + printable(text)).join('\n');

async function runExplain(target: string, { json, ...flags }: Flags): Promise<void> {
  const options = await optionsFrom(flags);
  const { explain } = await import('../../api/explain.ts');
  const stories = await explain(target, options);
  print(
    json
      ? stories.map((story) => JSON.stringify(story)).join('\n')
      : stories.map((story) => formatStory(tell(story))).join('\n\n'),
  );
}

export function explainCommand(program: Command): void {
  withCommonOptions(program.command('explain'))
    .description('say what became of a URL and why, or how fast a host is fetched and why')
    .argument('<url|host>')
    .option('--job <name>', 'in this job only')
    .option('--json', 'print one JSON object for each job')
    .action(runExplain);
}
