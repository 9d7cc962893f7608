import { UsageError } from '../support/errors.ts';
import { listedDomain } from '../support/listed-domain.ts';
import { readTextFile } from '../support/text-file.ts';
import type { Objection } from './quality/quality.ts';
import { type Tokens, tokenize } from './tokens.ts';

const folded = (text: string) => text.toLowerCase().replace(/\s+/g, ' ');

function domainIn(entry: string): string {
  const domain = listedDomain(entry);
  if (!domain) throw new UsageError(`the block list holds "${entry}", which is not a domain`);
  return domain;
}

/** One entry a line. A `#` starts a comment, unless it is part of a word. */
export const readList = (path: string): string[] =>
  readTextFile(path)
    .split(/[\r\n]+/)
    .map((line) => line.replace(/(?:^|\s)#.*/, '').trim())
    .map((line) => line.replace(/^"(.*)"$/, '$1'))
    .filter(Boolean);

/** Domains with their subdomains, and keywords as whole words in any case. Its cost does not grow with its size. */
export class BlockList {
  readonly #domains: Set<string>;
  readonly #byFirstToken = new Map<number, { keyword: string; hashes: number[] }[]>();

  constructor({ domains, keywords }: { domains: string[]; keywords: string[] }) {
    this.#domains = new Set(domains.map(domainIn));
    for (const keyword of keywords) {
      const { hashes } = tokenize(keyword);
      const [first] = hashes;
      if (first === undefined) throw new UsageError(`the blocked keyword "${keyword}" holds no letter or digit`);
      const entry = { keyword: folded(keyword).trim(), hashes };
      if (!this.#byFirstToken.get(first)?.push(entry)) this.#byFirstToken.set(first, [entry]);
    }
  }

  checkHost(host: string): Objection | undefined {
    if (this.#domains.size === 0) return undefined;
    const labels = host.split('.');
    const domain = labels.map((_, from) => labels.slice(from).join('.')).find((name) => this.#domains.has(name));
    return domain === undefined ? undefined : { rule: 'blocked-domain', detail: domain };
  }

  checkText(text: string, tokens?: Tokens): Objection | undefined {
    if (this.#byFirstToken.size === 0) return undefined;
    const { hashes } = tokens ?? tokenize(text);
    const candidates = new Set<string>();
    hashes.forEach((first, start) => {
      for (const entry of this.#byFirstToken.get(first) ?? [])
        if (entry.hashes.every((hash, offset) => hash === hashes[start + offset])) candidates.add(entry.keyword);
    });
    // Hashes can collide, and know nothing of punctuation: `C++` is `c` to them.
    const spelled = candidates.size > 0 ? folded(text) : '';
    const keyword = [...candidates].find((candidate) => spelled.includes(candidate));
    return keyword === undefined ? undefined : { rule: 'blocked-keyword', detail: keyword };
  }
}
