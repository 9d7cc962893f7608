import { defineConfig } from 'vitest/config';
import { unitTests } from './test/support/unit-tests.ts';

export default defineConfig(({ mode }) => ({
  test: {
    include: mode === 'unit' ? unitTests() : ['test/**/*.test.ts'],
    // Loading the source again for each file would take half of the unit tests' time.
    isolate: mode !== 'unit',
    testTimeout: 90_000,
    hookTimeout: 90_000,
    maxWorkers: 2,
    // Keeps compiled source between runs.
    experimental: { fsModuleCache: true },
  },
}));
