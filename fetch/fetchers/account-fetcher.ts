import { hasAccounts } from '../../schemas/settings/accounts.ts';
import type { FetcherKind } from './fetcher.ts';

/** For jobs with `cookies` or `signIn`. Its code is loaded only for them. */
export const accountFetcher: FetcherKind = {
  accepts: ({ job }) => hasAccounts(job.settings),
  create(tools) {
    const loading = import('../accounts/sessions.ts').then(({ Sessions }) => new Sessions(tools));
    return { fetch: async (request) => (await loading).fetch(request) };
  },
};
