import type { Command } from 'commander';
import { backupCommands } from './commands/backup.ts';
import { crawlCommand } from './commands/crawl.ts';
import { dashboardCommand } from './commands/dashboard.ts';
import { demoCommand } from './commands/demo.ts';
import { doctorCommand } from './commands/doctor.ts';
import { explainCommand } from './commands/explain.ts';
import { exportCommand } from './commands/export.ts';
import { extractCommand } from './commands/extract.ts';
import { forgetCommand } from './commands/forget.ts';
import { initCommand } from './commands/init.ts';
import { jobsCommand } from './commands/jobs.ts';
import { poolCommand } from './commands/pool.ts';
import { rebuildCommand } from './commands/rebuild.ts';
import { recurateCommand } from './commands/recurate.ts';
import { reportCommand } from './commands/report.ts';
import { reprocessCommand } from './commands/reprocess.ts';
import { retryCommand } from './commands/retry.ts';
import { reviewCommand } from './commands/review.ts';
import { robotsCommand } from './commands/robots.ts';
import { runCommand } from './commands/run.ts';
import { seedCommand } from './commands/seed.ts';
import { setCommands } from './commands/set.ts';
import { showCommand } from './commands/show.ts';
import { sqlCommand } from './commands/sql.ts';
import { statusCommand } from './commands/status.ts';
import { trainCommand } from './commands/train.ts';
import { examplesFor } from './examples.ts';

/** Under the headings of `--help`. Each imports what it needs only when it runs, so that help loads no back end. */
const GROUPS: Record<string, ((program: Command) => void)[]> = {
  Crawl: [crawlCommand, demoCommand, jobsCommand],
  'See what happened': [statusCommand, explainCommand, showCommand, dashboardCommand, sqlCommand],
  'Take the corpus out': [exportCommand, reportCommand],
  'Improve the corpus': [recurateCommand, reviewCommand, forgetCommand, trainCommand],
  'Steer a crawl': [setCommands, retryCommand, poolCommand],
  'Work on single pages and files': [extractCommand, reprocessCommand, robotsCommand],
  'Run a fleet, and look after its data': [
    seedCommand,
    runCommand,
    initCommand,
    doctorCommand,
    backupCommands,
    rebuildCommand,
  ],
};

export function addCommands(program: Command): void {
  for (const [heading, commands] of Object.entries(GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const define of commands) define(program);
  }
  program.commandsGroup('Help:').helpCommand('help [command]', "show a command's options and examples");
  for (const command of [program, ...program.commands]) command.addHelpText('after', examplesFor(command.name()));
}
