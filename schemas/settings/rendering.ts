import { z } from 'zod';
import { flags } from './flags.ts';
import { choice, count, size } from './kinds.ts';

export const renderingJobFields = {
  render: choice('never', 'auto', 'always')
    .prefault('never')
    .describe("When to run a page's scripts [in Chromium](rendering.md). `auto` does so where its text is missing.")
    .register(flags, { group: 'Requests', value: 'when' }),
};

export const renderingWorkerFields = {
  browser: z
    .string()
    .min(1)
    .optional()
    .describe('The Chromium or Chrome that renders pages. By default one is looked for on the PATH.')
    .register(flags, { group: 'Worker', value: 'program' }),
  browserTabs: count(1).prefault(4).describe('Most pages that are rendered at once.'),
  browserMemory: size().prefault('1GB').describe('Most memory that one page may take in the browser.'),
};
