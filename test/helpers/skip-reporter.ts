import type { Reporter, TestModule } from 'vitest/node';

/** Names each test that `needs` skipped. With ARKA_NO_SKIPS set, as in `.ci/run`, any skipped test fails the run. */
export const skipReporter: Reporter = {
  onTestRunEnd(modules: readonly TestModule[]) {
    const isStrict = Boolean(process.env.ARKA_NO_SKIPS);
    for (const test of modules.flatMap((module) => [...module.children.allTests('skipped')])) {
      const { note } = test.result() as { note?: string };
      if (note || isStrict) console.log(`Skipped: ${test.module.relativeModuleId} > ${test.fullName}: ${note ?? ''}`);
      if (isStrict) process.exitCode = 1;
    }
  },
};
