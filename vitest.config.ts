import { resolve } from 'node:path';
import { defineConfig } from 'vitest/config';
import { unitTests } from './test/support/unit-tests.ts';

const unit = unitTests();

export default defineConfig({
  test: {
    projects: [
      // Loading the source again for each file would take half of the unit tests' time.
      { extends: true, test: { name: 'unit', include: unit, isolate: false } },
      { extends: true, test: { name: 'integration', include: ['test/**/*.test.ts'], exclude: unit } },
    ],
    tags: [{ name: 'slow', description: 'Simulates long crawls, or starts the embedded warehouse.' }],
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxWorkers: 2,
    // Node loads the build as it is, as it would for a user.
    server: { deps: { external: [new RegExp(`^${resolve('dist')}/`)] } },
    // Keeps compiled source between runs.
    experimental: { fsModuleCache: true },
  },
});
