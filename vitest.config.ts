import { defineConfig } from 'vitest/config';
import { skipReporter } from './test/helpers/skip-reporter.ts';

export default defineConfig({
  test: {
    include: ['test/**/*.test.{ts,tsx}'],
    setupFiles: ['test/helpers/setup-ink-table.ts'],
    reporters: ['default', skipReporter],
    // Vitest would leave one core idle, which on two means one file at a time. Tests mostly wait for processes.
    maxWorkers: '100%',
    testTimeout: 60_000,
    hookTimeout: 60_000,
    expect: { poll: { timeout: 20_000, interval: 20 } },
  },
});
