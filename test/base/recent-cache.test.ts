import { expect, test } from 'vitest';
import { RecentCache } from '../../src/base/recent-cache.ts';

test('the values that were set longest ago make room, and one that is too large takes none', () => {
  const cache = new RecentCache<number>(10);
  const kept = () => ['a', 'b', 'c'].map((key) => cache.get(key));
  cache.set('a', 1, 4);
  cache.set('b', 2, 4);
  cache.set('a', 3, 5);
  expect(kept()).toEqual([3, 2, undefined]);
  cache.set('c', 4, 5);
  expect(kept()).toEqual([3, undefined, 4]);
  cache.set('c', 5, 11);
  expect(kept()).toEqual([3, undefined, undefined]);
});
