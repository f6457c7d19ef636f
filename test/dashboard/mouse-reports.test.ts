import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MouseReports } from '../../src/dashboard/input/mouse-reports.ts';

const CLICK = '\x1b[<0;250;7M\x1b[<0;250;7m';

/** What the reads give, with each action written into the text where it came. */
function heard(...chunks: string[]) {
  const reports = new MouseReports();
  return chunks
    .flatMap((chunk) => reports.read(chunk))
    .map((part) => (typeof part === 'string' ? part : `(${part.action} ${part.column},${part.row})`))
    .join('');
}

const CASES = [
  [CLICK, '(click 249,6)'],
  ['\x1b[<64;1;1M', '(wheel-up 0,0)'],
  ['\x1b[<69;2;3M', '(wheel-down 1,2)'],
  ['\x1b[<0;1;1M\x1b[<0;9;1m', '(drag 0,0)'],
  ['\x1b[M y!\x1b[M#y!', '(click 88,0)'],
  ['\x1b[<2;1;1M\x1b[<2;1;1m', ''],
  ['\x1b[<66;1;1M', ''],
  ['\x1b[<0;-4;1m', ''],
  ['\x1b[M \ufffdy', ''],
  [`\x1b[200~a${CLICK}\x1b[201~`, `\x1b[200~a${CLICK}\x1b[201~`],
  ...['y', 'M', '[<0', '日', '\x1b[A', '\x1b[2~', '\x1bb'].map((text) => [text, text]),
];

test('gives the same keys and actions, in order, wherever the reads are cut', () => {
  const cases = fc.array(fc.constantFrom(...CASES), { maxLength: 8 });
  const property = fc.property(cases, fc.array(fc.nat(120), { maxLength: 30 }), (chosen, cuts) => {
    const input = chosen.map(([sent]) => sent).join('');
    const edges = [0, ...cuts.sort((a, b) => a - b), Number.POSITIVE_INFINITY];
    const chunks = edges.slice(1).map((end, index) => input.slice(edges[index], end));
    expect(heard(...chunks)).toBe(chosen.map(([, expected]) => expected).join(''));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test('Escape before a report is a key, and a report that is broken off types nothing', () => {
  expect(heard(`\x1b${CLICK}`)).toBe('\x1b[27u(click 249,6)');
  expect(heard('\x1b[<0;12', '\x1b[A')).toBe('\x1b[A');
});

test('the rest of a report is not typed, even after its first byte was taken for Escape', () => {
  const reports = new MouseReports();
  reports.read('\x1b');
  expect(reports.holdsEscape).toBe(true);
  reports.takeEscape();
  expect(reports.read('[<64;1;1M')).toEqual([{ action: 'wheel-up', column: 0, row: 0 }]);
});
