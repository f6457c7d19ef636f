import fc from 'fast-check';
import { expect, test } from 'vitest';
import { masked, StreamMask, secretsIn } from '../../src/base/secrets.ts';
import { firstChars, harmless, lastChars } from '../../src/base/text.ts';
import { parseDuration } from '../../src/base/time.ts';

const check = (property) => fc.assert(property, { seed: 7 });

test('cuts count code points', () => {
  check(
    fc.property(fc.string({ unit: 'binary' }), fc.integer({ min: 1, max: 12 }), (text, count) => {
      expect(firstChars(text, count)).toBe([...text].slice(0, count).join(''));
      expect(lastChars(text, count)).toBe([...text].slice(-count).join(''));
    }),
  );
});

test('harmless text has no control character but newline and tab', () => {
  const all = String.fromCharCode(...Array(0x100).keys());
  expect(harmless(all).match(/\p{Cc}/gu)).toEqual(['\t', '\n']);
});

test('a stream is masked as the whole text would be, however it is split', () => {
  const secrets = secretsIn({ A_API_KEYS: 'sk-aaaa1111, sk-bbbb2222', DB_PASSWORD: 'ab,cd;ef1', NAME: 'sk-public' });
  const pieces = fc.array(fc.constantFrom('sk-', 'aaaa', '1111', 'sk-bbbb2222', 'ab,cd', ';ef1', ' '), {
    size: 'medium',
  });
  check(
    fc.property(pieces, (parts) => {
      const mask = new StreamMask(secrets);
      expect(parts.map((part) => mask.push(part)).join('') + mask.flush()).toBe(masked(parts.join(''), secrets));
    }),
  );
  expect(masked('sk-aaaa1111 ab,cd;ef1 sk-public', secrets)).toBe('[hidden] [hidden] sk-public');
});

test('a length of time needs a unit unless the caller gives one', () => {
  expect([parseDuration('2 Hours'), parseDuration('1.5m'), parseDuration('90', 's')]).toEqual([7200, 90, 90]);
  for (const text of ['90', '-1d', '1 month', '']) expect(() => parseDuration(text)).toThrow('not a length of time');
});
