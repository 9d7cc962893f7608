import type { Browser } from 'playwright-core';
import type { WorkerSettings } from '../../schemas/settings/worker.ts';
import { messageOf, WeirError } from '../../support/errors.ts';
import { findBrowser } from './find-browser.ts';

export type BrowserSettings = Pick<WorkerSettings, 'browser' | 'browserTabs' | 'browserMemory'>;

/**
 * These leave the browser with no network. Weir answers a page's requests before they reach it, and whatever is not
 * answered in that way, such as a WebSocket, goes to a proxy whose name cannot be resolved. WebRTC may use only that.
 */
const NO_NETWORK = [
  '--proxy-server=http://no-network.invalid',
  '--proxy-bypass-list=<-loopback>',
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--force-webrtc-ip-handling-policy=disable_non_proxied_udp',
  '--disable-quic',
];
/** Chromium reads only the last such list, so this one repeats what is needed of Playwright's. */
const DISABLED_FEATURES = [
  // Each window would draw an address bar's popups, for over a second of CPU.
  'WebUIOmniboxPopup,WebUIOmniboxAimPopup,AimEnabled,LensOverlay',
  // A tab keeps its process and its frame from one page to the next.
  'RenderDocument,ProactivelySwapBrowsingInstance,SpareRendererForSitePerProcess,PaintHolding',
  // These would change a page's URL, or make requests of the browser's own.
  'HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,MediaRouter,OptimizationHints,NetworkTimeServiceQuerying,PreconnectToSearch',
  // Playwright's handling of tabs and requests relies on the absence of these.
  'AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,AvoidCorsURLLoaderRestartOnRedirect,ThirdPartyStoragePartitioning',
];
const NO_EXTRAS = [
  '--disable-gpu',
  '--disable-3d-apis',
  '--disable-remote-fonts',
  '--blink-settings=imagesEnabled=false',
  `--disable-features=${DISABLED_FEATURES.join()}`,
];
/** The worker's own variables hold secrets, which a browser that runs strangers' code must not see. */
const PASSED_VARIABLES = /^(?:PATH|HOME|TMPDIR|LANG|LC_\w+|TZ|XDG_\w+|LD_LIBRARY_PATH|FONTCONFIG_\w+|SNAP\w*)$/;

function faultOf(error: unknown): string {
  const message = messageOf(error);
  if (!/sandbox(?:ing)? failed|No usable sandbox|new namespace/i.test(message)) return message.split('\n', 1).join();
  return 'its sandbox cannot be set up. Install chromium-sandbox, or let this user create user namespaces';
}

/** The browser is driven through a pipe, and ends when that closes, even if this process is killed. */
export async function launch({ browser, browserMemory }: BrowserSettings, env = process.env): Promise<Browser> {
  const executablePath = findBrowser(browser, env);
  const { chromium } = await import('playwright-core');
  const options = {
    executablePath,
    args: [...NO_NETWORK, ...NO_EXTRAS, `--js-flags=--max-old-space-size=${Math.ceil(browserMemory / 2 ** 20)}`],
    ignoreDefaultArgs: ['--disable-popup-blocking', '--disable-ipc-flooding-protection', '--enable-unsafe-swiftshader'],
    // Chromium refuses to start as root with its sandbox on.
    chromiumSandbox: process.getuid?.() !== 0,
    env: Object.fromEntries(Object.entries(env).filter(([name]) => PASSED_VARIABLES.test(name))),
    handleSIGINT: false,
    handleSIGTERM: false,
    handleSIGHUP: false,
  };
  return chromium.launch(options).catch((error: unknown) => {
    throw new WeirError(`${executablePath} did not start: ${faultOf(error)}`);
  });
}
