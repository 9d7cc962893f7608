import type { Command } from 'commander';
import { WeirError } from '../../support/errors.ts';
import { printable } from '../../support/plain-text.ts';
import { counted } from '../format.ts';
import { type Flags, withCommonOptions } from '../options.ts';
import { print } from '../terminal.ts';

const LEVEL_WIDTH = 'warning  '.length;

async function runDoctor({ json, ...flags }: Flags): Promise<void> {
  const { doctor } = await import('../../api/doctor.ts');
  const checks = await doctor(flags);
  if (json) print(JSON.stringify(checks));
  for (const { level, subject, finding, remedy } of json ? [] : checks) {
    print(`${level.padEnd(LEVEL_WIDTH)}${subject}: ${printable(finding)}`);
    if (remedy) print(`${' '.repeat(LEVEL_WIDTH)}${remedy}`);
  }
  const problems = checks.filter(({ level }) => level === 'problem').length;
  if (problems > 0) throw new WeirError(`Found ${counted(problems, 'problem')}.`);
}

export function doctorCommand(program: Command): void {
  withCommonOptions(program.command('doctor'))
    .description('check each connection and setting, and say how to mend it')
    .option('--json', 'print one JSON array')
    .action(runDoctor);
}
