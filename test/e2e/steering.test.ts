import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { article, dashboardOf, eventually, serving } from '../support/watching.ts';
import { MODES, pageHitsOf, QUICKLY, webOf, weirIn } from '../support/weir.ts';

const ROBOTS = 'User-agent: *\nDisallow: /private\n';

describe.each(MODES)('%s', (mode) => {
  test('every command works during a crawl, and after it', { timeout: 400_000 }, async () => {
    const routes = {
      '/flaky': serving('', 500),
      ...Object.fromEntries([1, 2, 3].map((n) => [`/brief${n}`, serving(article(n, 'Brief', 48))])),
    };
    const [site, long] = await webOf({ pages: 8, duplicateEvery: 4, robots: ROBOTS, routes }, { pages: 5000 });
    const at = (path) => site.origin + path;
    const weir = weirIn(mode);
    async function said(...args) {
      const { status, stdout, stderr } = await weir.run(...args);
      expect(status, stderr).toBe(0);
      return stdout;
    }
    const story = async (url) => JSON.parse(await said('explain', url, '--json'));
    const count = async (from) => (await weir.sql(`SELECT count() AS rows FROM ${from}`))[0].rows;
    const options = [...QUICKLY, '--max-rate', '5', '--retries', '1', '--exclude', '*/tag/*'];
    const crawl = weir.start(
      'crawl',
      site.home,
      ...Object.keys(routes).map(at),
      long.home,
      ...options,
      '--dashboard',
      '0',
    );
    await dashboardOf(crawl);
    await eventually(() => count(`verdicts WHERE host = '${site.host}'`)).toBe(12);

    await said('set', 'paused=true', '--host', long.host);
    await eventually(() => crawl.output.stderr).toContain(`paused is true on ${long.host}`);
    const pausedAt = Date.now();
    expect(await weir.run('set', 'maxRate=1', 'retries=-1')).toMatchObject({ status: 2 });
    expect(JSON.parse(await said('set', '--json'))).toMatchObject([{ name: 'paused', host: long.host }]);
    expect(await said('explain', long.host)).toMatch(/Rate +no requests: the host is paused/);

    const [copy] = await weir.sql(`SELECT url FROM verdicts WHERE verdict = 'duplicate' AND host = '${site.host}'`);
    const duplicate = await story(copy.url);
    expect(duplicate).toMatchObject({ state: 'duplicate', origin: { seed: site.home }, attempts: [{ status: 200 }] });
    expect(await story(duplicate.duplicateOf)).toMatchObject({ state: 'kept', copies: [copy.url] });
    expect(await story(at('/private/x'))).toMatchObject({
      state: 'robots-disallowed',
      robots: { rule: 'Disallow: /private' },
    });
    expect(await said('explain', at('/tag/x'))).toContain('out of scope: matches --exclude */tag/*');
    const [waiting] = await weir.sql('SELECT url FROM origins WHERE url NOT IN (SELECT url FROM fetches) LIMIT 1');
    expect(await story(waiting.url)).toMatchObject({ state: 'queued', pace: { rate: 0 } });
    expect(await story(at('/flaky'))).toMatchObject({ state: 'failed', attempts: [{ status: 500 }, { status: 500 }] });

    site.routes['/flaky'] = serving(article(7));
    expect(await said('retry', '--cause', 'timeout')).toContain('No dead letter');
    expect(await said('retry', '--host', site.host, '--cause', 'http-500')).toContain('Requeued 1 URL');
    await eventually(() => count(`corpus WHERE url = '${at('/flaky')}'`)).toBe(1);
    expect(await count('dead_letters')).toBe(0);

    expect(JSON.parse(await said('review', '--json', '--rule', 'too-short'))).toHaveLength(3);
    await said('review', 'accept', at('/brief1'));
    await said('review', 'reject', at('/brief2'));
    const briefs = async () =>
      (await weir.sql("SELECT verdict FROM verdicts WHERE url LIKE '%brief%' ORDER BY url")).map(
        ({ verdict }) => verdict,
      );
    await eventually(briefs).toEqual(['kept', 'rejected', 'review']);

    const doomed = await weir.sql(`SELECT id FROM corpus WHERE host = '${long.host}' OR url = '${at('/flaky')}'`);
    const kept = (await count('corpus')) - doomed.length;
    expect(await said('forget', long.host, at('/flaky'))).toContain(`${doomed.length - 1} document`);
    expect(await count('corpus')).toBe(kept);
    if (mode !== 'embedded') {
      const kcat = ['-b', weir.env.WEIR_KAFKA, '-t', `${weir.env.WEIR_NAMESPACE}.corpus`, '-Ceq', '-f', '%k %S\\n'];
      const tombstones = String(execFileSync('kcat', kcat)).match(/^\w+(?= -1$)/gm);
      expect(new Set(tombstones)).toEqual(new Set(doomed.map(({ id }) => id)));
    }

    // The pause and the ban both outlast the process.
    crawl.child.kill('SIGTERM');
    await crawl.ended;
    const resumed = weir.start('crawl', ...options);
    await eventually(() => resumed.output.stderr).toContain(`paused is true on ${long.host}`);
    await said('unset', 'paused', '--host', long.host);
    expect(await resumed.ended).toMatchObject({ status: 0 });
    expect(pageHitsOf(long).filter((hit) => hit.at > pausedAt + 2000)).toEqual([]);
    expect(await story(waiting.url)).toMatchObject({ state: 'forgotten', forgottenAs: long.host });

    await said('review', 'accept', '--all');
    expect(await briefs()).toEqual(['kept', 'rejected', 'kept']);
    const url = await dashboardOf(weir.start('dashboard', '0'));
    expect(await (await fetch(`${url}api/funnel`)).json()).toMatchObject({ documents: kept + 1 });
    expect(await (await fetch(`${url}api/health`)).json()).toMatchObject({ headline: 'Finished' });
  });
});

test('the demo shows throttling, a dead proxy, duplicates and languages, and the documented queries run on it', {
  timeout: 240_000,
}, async () => {
  const weir = weirIn('embedded');
  const { status, stdout, stderr } = await weir.run('demo', '--data', 'weir-data');
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^de .*\nen .*\nja .*\nzh /m);
  expect(stdout).toContain('dropped: duplicate');
  const [, dead] = /The proxy (\S+) has just died/.exec(stderr);
  expect((await weir.sql('SELECT address FROM address_ranking ORDER BY rank DESC'))[0].address).toBe(dead);

  const [sums] =
    await weir.sql(`SELECT (SELECT count() FROM corpus) AS documents, (SELECT count() FROM fetches) AS requests,
    (SELECT count() FROM dead_letters) AS lost, (SELECT sum(reasons['http-429']) FROM domain_errors) AS refused,
    [(SELECT sum(documents) FROM corpus_sources), (SELECT sum(documents) FROM host_yield),
     (SELECT sum(documents) FROM corpus_delay), (SELECT sum(requests) FROM host_yield)] AS views`);
  expect(sums.views).toEqual([sums.documents, sums.documents, sums.documents, sums.requests]);
  expect(sums.lost).toBe(0);
  expect(sums.refused).toBeGreaterThan(0);

  const examples = [...readFileSync('docs/sql.md', 'utf8').matchAll(/```sql\n(.*?)```/gs)].map(([, sql]) => sql);
  expect(examples.length).toBeGreaterThan(5);
  const [{ rows }] = await weir.sql(`SELECT [${examples.map((sql) => `(SELECT count() FROM (${sql}))`)}] AS rows`);
  expect(examples.filter((_, index) => rows[index] === 0)).toEqual([]);
});
