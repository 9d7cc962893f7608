import { z } from 'zod';
import { flags } from './flags.ts';
import { count, duration, fraction, list, section, toggle } from './kinds.ts';

const LISTEN_ADDRESS = /^(?:(\[[\da-f:.]+\]|[\w.-]+):)?(\d{1,5})$/i;

const listenAddress = () =>
  z.coerce.string<string | number>().transform((text, context) => {
    const [, host = '127.0.0.1', port] = LISTEN_ADDRESS.exec(text.trim()) ?? [];
    if (Number(port) < 2 ** 16) return { host: host.replace(/[[\]]/g, '').toLowerCase(), port: Number(port) };
    context.issues.push({
      code: 'custom',
      message: 'expected a port, or an address such as 0.0.0.0:8080',
      input: text,
    });
    return z.NEVER;
  });

const alerts = section({
  webhook: z
    .url({ protocol: /^https?$/, error: 'expected an http or https URL' })
    .optional()
    .describe('Gets a JSON POST when an alert fires and when it ends.'),
  every: duration().prefault('10s').describe('How often the alerts are checked.'),
  minSuccess: fraction().prefault(0.9).describe('Alert when a smaller share of requests succeeds.'),
  window: duration().prefault('1m').describe('The span that success is measured over.'),
  minRequests: count(1).prefault(50).describe('Success is not judged on fewer requests than this.'),
  stallTime: duration()
    .prefault('2m')
    .describe('Alert when a stage has records waiting and finishes none for this long.'),
  minPoolShare: fraction().prefault(0.25).describe("Alert when a smaller share of a pool's addresses is usable."),
  collapseTo: fraction()
    .prefault(0.25)
    .describe("Alert when a host's kept pages, text length or filled fields fall under this share of their usual."),
  sample: count(5).prefault(20).describe("How many of a host's pages in a row are judged together for a collapse."),
});

export type AlertSettings = z.output<typeof alerts>;

export const monitoringFields = {
  dashboard: listenAddress()
    .optional()
    .describe('Serves the dashboard, `/metrics` and `/healthz` at this port of 127.0.0.1, or at `ADDRESS:PORT`.')
    .register(flags, { group: 'Worker', value: 'port' }),
  dashboardToken: z.coerce
    .string<string>()
    .optional()
    .describe('What the dashboard asks for, or else `WEIR_DASHBOARD_TOKEN`. Required on any address but loopback.'),
  dashboardHosts: list(z.string().toLowerCase(), { commas: true })
    .prefault([])
    .describe("Names that the dashboard may be reached by, besides localhost and the machine's own."),
  reviewing: toggle()
    .prefault(false)
    .describe('Lets pages be accepted and rejected on the dashboard, which otherwise can change nothing.')
    .register(flags, { group: 'Worker' }),
  alerts: alerts.prefault({}),
};
