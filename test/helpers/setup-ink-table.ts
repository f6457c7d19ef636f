import { createRequire } from 'node:module';
import { vi } from 'vitest';

// ink-table is CommonJS and requires Ink, which `require` cannot load because of a top-level await.
// Ink is put in its place only for tests that import ink-table, so the others do not pay for loading it.
vi.mock('ink-table', async () => {
  const require = createRequire(import.meta.url);
  const id = require.resolve('ink');
  require.cache[id] = { id, filename: id, loaded: true, exports: await import('ink') } as NodeJS.Module;
  return { default: require('ink-table') };
});
