import { sleep } from '../../support/wait.ts';
import { START } from '../support/topology-driver.ts';
import { reply } from '../support/virtual-crawl.ts';

// Each site is a function from a request to its answer. `capacity` gives requests a second at a time in milliseconds.

export const elapsed = () => Date.now() - START;
export const failure = (reason) => ({ reason, detail: reason });
export const tooMany = () => reply(429, { 'retry-after': '2' });
export const unavailable = () => reply(503);

export function tokenBucket(capacity, refuse, burstSeconds = 1) {
  let tokens = 2;
  let filledAt = 0;
  return ({ at }) => {
    tokens = Math.min(Math.max(2, capacity(at) * burstSeconds), tokens + ((at - filledAt) / 1000) * capacity(at));
    filledAt = at;
    if (tokens < 1) return refuse();
    tokens--;
    return reply();
  };
}

export function fixedWindow(capacity, windowMs) {
  let current = { index: 0, used: 0 };
  return ({ at }) => {
    const index = Math.floor(at / windowMs);
    if (index !== current.index) current = { index, used: 0 };
    if (++current.used <= (capacity(at) * windowMs) / 1000) return reply();
    return reply(429, { 'retry-after': String(Math.ceil(((index + 1) * windowMs - at) / 1000)) });
  };
}

export function connectionLimit(most, serviceMs) {
  let open = 0;
  return async () => {
    if (open >= most) return unavailable();
    open++;
    await sleep(serviceMs());
    open--;
    return reply();
  };
}

/** Never refuses. It notes on each request how much longer than its service it took. */
export function queueing(capacity, servers = 1) {
  const freeAt = Array(servers).fill(0);
  return async (hit) => {
    const serviceMs = (servers * 1000) / capacity(hit.at);
    freeAt.sort((a, b) => a - b);
    freeAt[0] = Math.max(freeAt[0], hit.at) + serviceMs;
    hit.slowdown = (freeAt[0] - hit.at) / serviceMs;
    await sleep(freeAt[0] - hit.at);
    return reply();
  };
}

export const flaky = (share, random, fail) => () => (random() < share ? fail() : reply());
