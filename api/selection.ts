import { readHostPattern } from '../monitor/target.ts';

export interface Selection {
  job?: string;
  /** A host, or `*.example.org` for a domain and all under it. */
  host?: string;
}

/** A condition on the columns `job` and `host`, with its parameters. */
export function selectionSql({ job, host }: Selection): { where: string; parameters: Record<string, string> } {
  const pattern = host === undefined ? '' : readHostPattern(host);
  const byHost = pattern.startsWith('*') ? "endsWith(concat('.', host), {host:String})" : 'host = {host:String}';
  return {
    where: [job === undefined ? '1' : 'job = {job:String}', pattern ? byHost : '1'].join(' AND '),
    parameters: { job: job ?? '', host: pattern.replace('*', '') },
  };
}
