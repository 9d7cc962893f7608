import type { Command } from 'commander';
import { interruption } from '../interrupt.ts';
import { type Flags, optionsFrom, withCommonOptions, withSettings } from '../options.ts';

async function runDashboard(address: string | undefined, flags: Flags): Promise<void> {
  const signal = interruption('Stopping.');
  const options = await optionsFrom({ ...flags, dashboard: address ?? flags.dashboard });
  const { dashboard } = await import('../../api/dashboard.ts');
  await dashboard({ ...options, signal });
}

export function dashboardCommand(program: Command): void {
  withSettings(withCommonOptions(program.command('dashboard')), 'reviewing')
    .description('serve the dashboard and /metrics for a fleet or a finished crawl')
    .argument('[port]', 'a port of 127.0.0.1, or ADDRESS:PORT (default: 7300)')
    .option('--dashboard <port>', 'the same as the argument')
    .option('--time-limit <duration>', 'stop after this long')
    .addHelpText('after', '\nAny address but loopback needs a token in WEIR_DASHBOARD_TOKEN.')
    .action(runDashboard);
}
