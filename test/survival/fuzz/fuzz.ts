import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Refusal } from '../../../src/base/refusal.ts';
import { PATIENCE, SEED, scaled } from '../scale.ts';

/** Every parser gets these too. */
const ODD = [
  '',
  ' ',
  '\n',
  '\r',
  '\t',
  '\0',
  '\x1b',
  '\ufeff',
  '\u00a0',
  '\u2028',
  '\u0301',
  '\ud83d',
  '😀',
  'İ',
  'a',
  '0',
];
const INHERITED = ['__proto__', 'constructor'];

export interface Parser {
  /** The pieces that mean something to it. */
  marks: string[];
  /** It may throw a `Refusal`, and nothing else. */
  read(text: string): unknown;
  /** What must be true of any short text that it does not refuse. */
  holds?(text: string, result): unknown;
  /** What a long text starts with, so that it gets past the first check. */
  starts?: string[];
  /** The length of a long text. */
  chars?: number;
}

/** Texts made of a parser's marks. */
export function textsOf(marks: string[], maxLength = 16) {
  const piece = fc.oneof({ arbitrary: fc.constantFrom(...marks), weight: 6 }, fc.constantFrom(...ODD, ...INHERITED));
  return fc.array(fc.noBias(piece), { maxLength, size: 'max' }).map((pieces) => pieces.join(''));
}

async function attempt({ read }: Parser, text: string) {
  try {
    return { result: await read(text) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return undefined;
  }
}

/** In processor time, which other tests do not add to. */
async function millisecondsFor(parser: Parser, text: string) {
  const before = process.cpuUsage();
  await attempt(parser, text);
  return process.cpuUsage(before).user / 1000;
}

/** A text that is slow is compared with one an eighth as long: 8 times the time is linear, and 64 quadratic. */
export async function expectLinear(parser: Parser, textOf: (chars: number) => string) {
  const { chars = 32_000 } = parser;
  let [long, short] = [Number.POSITIVE_INFINITY, 0];
  // A garbage collection or a first compilation does not come every time.
  for (let tries = 0; tries < 3; tries++) {
    long = Math.min(long, await millisecondsFor(parser, textOf(chars)));
    if (long < 60) return;
    short = await millisecondsFor(parser, textOf(chars / 8));
    if (long < short * 24) return;
  }
  const sample = JSON.stringify(textOf(24));
  expect.fail(`${sample} took ${long} ms at ${chars} characters, and ${short} ms at an eighth of that`);
}

export function fuzz(name: string, parser: Parser) {
  const { marks, starts = [''], holds } = parser;
  test(`${name}: any text is read or refused`, PATIENCE, async () => {
    const property = fc.asyncProperty(fc.constantFrom('', ...starts), textsOf(marks), async (start, text) => {
      const read = await attempt(parser, start + text);
      if (read) await holds?.(start + text, read.result);
    });
    await fc.assert(property, { seed: SEED, numRuns: scaled(400) });
  });

  test(`${name}: time grows no faster than the text`, PATIENCE, async () => {
    const filled = (unit: string, chars: number) => ''.padEnd(chars, unit);
    for (const start of starts) {
      for (const mark of [...marks, ' ', '\n'])
        await expectLinear(parser, (chars) => `${start}x${filled(mark, chars)}x`);
    }
    const [edge, unit] = [textsOf(marks, 2), textsOf(marks, 3)];
    const shape = fc.tuple(fc.constantFrom(...starts), edge, unit, edge, unit, edge);
    const property = fc.asyncProperty(shape, ([start, first, opening, middle, closing, last]) =>
      expectLinear(
        parser,
        (chars) => start + first + filled(opening, chars / 2) + middle + filled(closing, chars / 2) + last,
      ),
    );
    await fc.assert(property, { seed: SEED, numRuns: scaled(20), endOnFailure: true });
  });
}

/** The text in pieces of these lengths, as a stream might bring it. */
export function inPieces(text: string, lengths: number[]) {
  const pieces: string[] = [];
  for (let at = 0; at < text.length; at += pieces.at(-1).length) {
    pieces.push(text.slice(at, at + lengths[pieces.length % lengths.length]));
  }
  return pieces;
}

/** Marks that hold no space can be written as one text. */
export const marksIn = (text: string) => text.split(' ');
