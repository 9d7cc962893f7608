import { Command } from 'commander';
import { expect, test } from 'vitest';
import { addCommands } from '../../cli/commands.ts';
import { EXAMPLES } from '../../cli/examples.ts';
import { addSettingFlags } from '../../cli/setting-flags.ts';

function programOf() {
  const written = [];
  const program = new Command('weir').exitOverride().configureOutput({ writeOut: (text) => written.push(text) });
  addCommands(program);
  addSettingFlags(program);
  return { program, written };
}

const withDescendants = (command) => [command, ...command.commands.flatMap(withDescendants)];
const wordsOf = (line) => line.match(/"[^"]*"|'[^']*'|\S+/g).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
const examples = Object.values(EXAMPLES).flatMap(Object.values);

test.each(examples.filter((line) => !line.startsWith('weir help')))('the example %s is a valid command', (line) => {
  const { program } = programOf();
  const ran = [];
  for (const command of program.commands.flatMap(withDescendants)) command.action(() => ran.push(command.name()));
  const words = wordsOf(line).slice(1);
  program.parse(words, { from: 'user' });
  expect(words).toContain(ran[0]);
});

test('help stands in groups, ends in examples and holds no Markdown', () => {
  const { program, written } = programOf();
  program.outputHelp();
  expect(written.splice(0).join('')).toMatch(/^Crawl:\n {2}crawl.*^See what happened:.*^Examples:/ms);
  program.commands[0].outputHelp();
  expect(written.join('')).toMatch(/^Running again:.*--fresh.*^Scope:.*^Examples:/ms);
  expect(written.join('')).not.toMatch(/`|\]\(/);
});
