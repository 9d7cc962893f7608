/** What `--help` shows under each command: what someone wants, and the command that does it. `weir` is the program's own help. */
export const EXAMPLES: Record<string, Record<string, string>> = {
  weir: {
    'Crawl a site into a file': 'weir crawl https://example.org/ --max-pages 500 --out corpus.jsonl',
    'Find out why a page is missing': 'weir explain https://example.org/some/page',
    'Write a dataset that Hugging Face datasets loads': 'weir export my-dataset --dataset',
    "See a command's options and examples": 'weir help crawl',
  },
  crawl: {
    'One part of a site, into a file': 'weir crawl https://example.org/docs/ --scope prefix --out docs.jsonl',
    'Go on with the last crawl, up to a higher limit': 'weir crawl --max-pages 2000',
    'Change what it follows and keeps. No page is fetched twice': "weir crawl --exclude '*/tag/*' --languages en",
    'Another site, with a corpus of its own': 'weir crawl https://example.com/ --job second --out second.jsonl',
    'Only the URLs in a file': 'weir crawl urls.txt --max-depth 0',
    'A site on this machine': 'weir crawl http://localhost:8000/ --allow-net 127.0.0.0/8',
  },
  status: { 'How far the crawl is, with its busiest hosts': 'weir status --hosts' },
  explain: {
    'Why a page is or is not in the corpus': 'weir explain https://example.org/some/page',
    'Why a site is slow': 'weir explain example.org',
  },
  show: { 'Read what Weir took from a page': 'weir show https://example.org/some/page' },
  export: {
    'One job, compressed': 'weir export news.jsonl.gz --job news',
    'A dataset with two splits': 'weir export my-dataset --dataset --split train=98,validation=2',
    'German documents, into a pipe': `weir export - --where "language = 'de'"`,
  },
  sql: { 'What became of the URLs': 'weir sql "SELECT verdict, count() FROM verdicts GROUP BY verdict"' },
  extract: { 'Try a page before you crawl its site': 'weir extract https://example.org/some/page' },
  recurate: {
    'See what a filter would remove': 'weir recurate --languages en --dry-run',
    'Mask addresses, and write the corpus': 'weir recurate --mask email --out corpus.jsonl',
  },
  reprocess: { 'A corpus from an archive': 'weir reprocess crawl.warc.gz --job archive --out archive.jsonl' },
  retry: {
    'Count the failed URLs by cause': 'weir retry --dry-run',
    'Queue those that timed out': 'weir retry --cause timeout',
  },
  forget: { 'See what would be removed': 'weir forget example.org --dry-run' },
  jobs: { 'The settings that a job has now': 'weir jobs show default', 'Drop one': 'weir jobs reset default exclude' },
  set: {
    'Slow down on one site': 'weir set maxRate=0.5 --host example.org',
    'Leave it alone for now': 'weir set paused=true --host example.org',
    'Fetch only URLs of high priority': 'weir set minPriority=5',
  },
  unset: { 'Go back to the usual rate': 'weir unset maxRate --host example.org' },
  train: { 'Learn from lines that have text and label': 'weir train examples.jsonl --out mine.json' },
  seed: { 'Give running workers a list of sites': 'weir seed sites.csv --job news --max-pages-per-host 1000' },
  run: { 'A worker that only parses': 'weir run parse' },
  robots: { 'Try a saved robots.txt': 'weir robots robots.txt weir https://example.org/private/page' },
};

export function examplesFor(name: string): string {
  const examples = Object.entries(EXAMPLES[name] ?? {}).map(([purpose, command]) => `  ${purpose}:\n    ${command}`);
  return examples.length > 0 ? `\nExamples:\n${examples.join('\n')}` : '';
}
