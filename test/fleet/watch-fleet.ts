import { expect, onTestFinished } from 'vitest';
import { launchBrowser, openTab } from '../support/browser.ts';
import { dashboardOf, eventually } from '../support/watching.ts';

const BACK_ENDS = { kafka: 'bus', redis: 'frontier', clickhouse: 'warehouse' };

/** Keeps the page of a fleet's `weir dashboard` open in Chromium, and never reloads it. */
export async function watchFleet(weir) {
  const server = weir.start('dashboard', '--dashboard', '0');
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const { page, faults, textOf, tile } = await openTab(browser, await dashboardOf(server));
  const headline = () => textOf('#headline');

  return {
    async showsOutageOf(service) {
      await eventually(headline).toBe(`No answer from the ${BACK_ENDS[service]}`);
      expect(await page.getAttribute('#health', 'class')).toContain('trouble');
    },
    async showsCrawling() {
      await eventually(headline).toBe('Healthy: crawling');
      const documents = await tile('Corpus');
      await eventually(() => tile('Corpus')).not.toBe(documents);
    },
    async showsEnd({ documents, workers }) {
      await eventually(headline).toBe('Healthy: nothing is left to fetch');
      await eventually(() => tile('Corpus')).toBe(documents.toLocaleString('en'));
      await eventually(() => page.locator('#workers tbody tr').count()).toBe(workers);
      await eventually(() => page.locator('[data-fault]').count()).toBe(0);
      expect(faults).toEqual([]);
    },
  };
}
