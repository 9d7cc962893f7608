import { ProxyAgent, request } from 'undici';
import { afterAll, describe, expect, it, onTestFinished } from 'vitest';
import { startTestProxy } from '../../testweb/proxy.ts';
import { startTestWeb } from '../../testweb/test-web.ts';

const web = await startTestWeb({ sites: [{}] });
const otherWeb = await startTestWeb({ sites: [{}] });
const [site] = web.sites;
afterAll(() => Promise.all([web.close(), otherWeb.close()]));

describe.each([true, false])('with CONNECT: %s', (proxyTunnel) => {
  async function start() {
    const proxy = await startTestProxy(web, { username: 'me', password: 'p@ss' });
    onTestFinished(proxy.close);
    return proxy;
  }

  /** The status, or the error that the client makes of it. */
  async function outcome(uri: string, url = site.home) {
    const dispatcher = new ProxyAgent({ uri, proxyTunnel });
    try {
      const { statusCode, body } = await request(url, { dispatcher });
      return `${statusCode} ${await body.text()}`;
    } catch (error) {
      return String(error);
    } finally {
      await dispatcher.destroy();
    }
  }

  it('forwards from its own address, to its own web only, for those who log in', async () => {
    const proxy = await start();
    expect(await outcome(proxy.url)).toContain(site.markerOf(0));
    expect(site.hits.at(-1)?.from).toBe(proxy.address);
    expect(site.hits.at(-1)?.headers).not.toHaveProperty('proxy-authorization');
    expect(await outcome(proxy.url.replace('me:', 'you:'))).toContain('407');
    expect(await outcome(proxy.url, otherWeb.sites[0].home)).toContain('403');
    expect(otherWeb.sites[0].hits).toEqual([]);
  });

  it('fails, recovers and dies when told to', async () => {
    const proxy = await start();
    proxy.fail(502);
    expect(await outcome(proxy.url)).toContain('502');
    proxy.fail('reset');
    expect(await outcome(proxy.url)).toContain('ECONNRESET');
    proxy.fail();
    expect(await outcome(proxy.url)).toMatch(/^200/);
    await proxy.close();
    expect(await outcome(proxy.url)).toContain('ECONNREFUSED');
  });
});
