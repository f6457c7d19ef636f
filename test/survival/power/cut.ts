import { createHash } from 'node:crypto';
import { relative } from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { mend } from '../../../src/app/mend.ts';
import type { Home } from '../../helpers/home.ts';
import { report, SEED, scaled } from '../scale.ts';
import type { Disk, Luck } from './disk.ts';

function lucks(): Record<string, Luck> {
  const coins = fc.sample(fc.noBias(fc.boolean()), { seed: SEED, numRuns: 997 });
  let tossed = 0;
  return {
    'nothing unflushed': () => false,
    'names without their bytes': (isFolder) => isFolder,
    'bytes without their names': (isFolder) => !isFolder,
    'some of each': () => coins[tossed++ % coins.length],
  };
}

/**
 * Cuts the power at the moments of a story that has been played on `disk`, starts again as a command would, and has
 * `check` judge what is there. It takes every acknowledgement with nothing unflushed, and about `usual` other disks.
 */
export async function cutThePower(
  name: string,
  { home, disk, usual }: { home: Home; disk: Disk; usual: number },
  check: (acknowledged: number) => unknown,
) {
  const cuts = new Map();
  for (const [survives, luck] of Object.entries(lucks())) {
    for (const [at, moment] of disk.moments.entries()) {
      const files = disk.after(moment, luck);
      const { acknowledged } = moment;
      const hash = createHash('sha1').update(String(acknowledged));
      for (const [path, { content }] of files) {
        if (!path.includes('/.locks')) hash.update(path).update(content instanceof Map ? '' : content);
      }
      const isHarshest = survives === 'nothing unflushed' && acknowledged > (disk.moments[at - 1]?.acknowledged ?? 0);
      const key = hash.digest('hex');
      if (!cuts.has(key)) cuts.set(key, { files, acknowledged, isHarshest, label: `moment ${at}, with ${survives}` });
    }
  }
  const others = [...cuts.values()].filter(({ isHarshest }) => !isHarshest);
  const size = Math.min(others.length, scaled(usual));
  const [sample] = fc.sample(fc.subarray(others, { minLength: size, maxLength: size }), { seed: SEED, numRuns: 1 });
  const chosen = [...[...cuts.values()].filter(({ isHarshest }) => isHarshest), ...sample];
  expect(sample.length).toBeGreaterThan(0);

  for (const { files, acknowledged, label } of chosen) {
    disk.putBack(files);
    try {
      await mend(home.context());
      await check(acknowledged);
    } catch (error) {
      const names = [...files.keys()]
        .map((path) => relative(home.root, path))
        .filter((path) => !/\.git\/|ledger\//.test(path));
      error.message = `After ${acknowledged} steps, at ${label}: ${error.message}\nOn the disk: ${names.join(' ')}`;
      throw error;
    }
  }
  report('cuts', [name, disk.moments.length, chosen.length]);
}

/** Plays the steps, and gives a check that each part of `view` is as the last acknowledged step or the next left it. */
export async function playSteps(disk: Disk, steps: (() => Promise<unknown>)[], view: () => object) {
  const views = [view()];
  for (const step of steps) {
    await step();
    disk.acknowledge();
    views.push(view());
  }
  return (acknowledged: number) => {
    for (const [part, found] of Object.entries(view())) {
      expect(found, part).toBeOneOf(views.slice(acknowledged, acknowledged + 2).map((each) => each[part]));
    }
  };
}

/** A step that runs a command, which must succeed. */
export function command(home: Home, { env }: Disk, ...args: string[]) {
  return async () => {
    const { code, stdout, stderr } = await home.run(args, { env });
    expect(code, stderr).toBe(0);
    return stdout;
  };
}
