/** The migration that added `hops`. The rows that were there have zero in it. */
const HOPS_SINCE = '(SELECT max(applied_at) FROM schema_migrations WHERE version = 10)';

/**
 * A condition on `origins`, with the parameter `job`: the URL is a seed that the user gave. The target of a seed's
 * redirect is not, and must never become one, since a seed's origin gets the job's credentials.
 */
export const IS_GIVEN_SEED = `(url = seed AND hops = 0 AND NOT (found_at < ${HOPS_SINCE}
  AND url IN (SELECT detail FROM verdicts WHERE job = {job:String} AND verdict = 'redirect')))`;
