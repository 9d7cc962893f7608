import { crawlTables } from './migrations/001-crawl.ts';
import { spillTables } from './migrations/002-spill.ts';
import { poolTables } from './migrations/003-pool.ts';
import { rateTables } from './migrations/004-rates.ts';
import { provenanceTables } from './migrations/005-provenance.ts';
import { itemTables } from './migrations/006-items.ts';
import { freshnessTables } from './migrations/007-freshness.ts';
import { everydayViews } from './migrations/008-everyday.ts';
import { scoreColumns } from './migrations/009-scores.ts';
import { seedMetadata } from './migrations/010-seed-metadata.ts';
import { droppedPageColumns } from './migrations/011-dropped-pages.ts';
import { pageLinkTables } from './migrations/012-page-links.ts';
import { spilledClaimsTable } from './migrations/013-spilled-claims.ts';
import { renderTables } from './migrations/014-renders.ts';
import { resultTables } from './migrations/015-results.ts';
import { reviewTables } from './migrations/016-reviews.ts';

export interface Migration {
  version: number;
  name: string;
  /** Each is safe to run twice, since several workers may start at once. */
  statements: string[];
}

/** A released migration is never edited. A change is a new one. */
export const migrations: Migration[] = [
  { version: 1, name: 'crawl', statements: crawlTables },
  { version: 2, name: 'spill', statements: spillTables },
  { version: 3, name: 'pool', statements: poolTables },
  { version: 4, name: 'rates', statements: rateTables },
  { version: 5, name: 'provenance', statements: provenanceTables },
  { version: 6, name: 'items', statements: itemTables },
  { version: 7, name: 'freshness', statements: freshnessTables },
  { version: 8, name: 'everyday', statements: everydayViews },
  { version: 9, name: 'scores', statements: scoreColumns },
  { version: 10, name: 'seed-metadata', statements: seedMetadata },
  { version: 11, name: 'dropped-pages', statements: droppedPageColumns },
  { version: 12, name: 'page-links', statements: pageLinkTables },
  { version: 13, name: 'spilled-claims', statements: spilledClaimsTable },
  { version: 14, name: 'renders', statements: renderTables },
  { version: 15, name: 'results', statements: resultTables },
  { version: 16, name: 'reviews', statements: reviewTables },
];
