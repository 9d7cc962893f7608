/** `npm run docs` writes docs/exit-statuses.md from this list. */
export const EXIT_STATUSES = {
  done: {
    status: 0,
    meaning:
      'The command did its work. A crawl that ends at a page limit or a time limit counts, and so does one in which some URLs failed or no page was kept.',
  },
  failed: {
    status: 1,
    meaning:
      'The command could not finish: a crawl was interrupted or could fetch no seed, a file could not be read or written, or a back end failed.',
  },
  usage: {
    status: 2,
    meaning: 'The command is wrong as it was given: it has an unknown option, or a bad setting, seed file or query.',
  },
} as const;
