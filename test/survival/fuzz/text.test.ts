import { expect } from 'vitest';
import { AnswerText } from '../../../src/agents/engines/model/wire/answer-text.ts';
import { harmless, oneLine, trimOutput } from '../../../src/base/text.ts';
import { defuse } from '../../../src/chats/speakers.ts';
import { sessionMarkdown } from '../../../src/chats/transcript/session-markdown.ts';
import { type KeyFlags, keysFromInput } from '../../../src/dashboard/input/keys.ts';
import { MouseReports } from '../../../src/dashboard/input/mouse-reports.ts';
import { diffPieces } from '../../../src/dashboard/text/diff-pieces.ts';
import { tableLines } from '../../../src/dashboard/text/markdown-table.ts';
import { UNSTYLED } from '../../../src/dashboard/text/theme.ts';
import { textWidth } from '../../../src/dashboard/text/width.ts';
import { fuzz, inPieces, marksIn } from './fuzz.ts';

function answerIn(text: string, lengths: number[]) {
  let said = '';
  const answer = new AnswerText({ say: (piece) => (said += piece), retract: () => (said = '') });
  for (const piece of inPieces(text, lengths)) answer.push(piece);
  answer.end(false);
  return said;
}

fuzz('think tags', {
  marks: [...marksIn('<think> </think> <thinking> </thinking> <think></think> < think> ``` word .'), ' ', '\n'],
  starts: ['', '<think>'],
  chars: 128_000,
  read: (text) => [answerIn(text, [text.length]), answerIn(text, [5])],
  holds(text, answers) {
    for (const answer of answers) expect(text).toContain(answer);
    for (const lengths of [[1], [3, 8], [1000]]) {
      const thought = text.replaceAll('</think>', '');
      expect(answerIn(`<think>${thought}</think>\nSo: ${text}`, lengths)).toBe(`So: ${text}`);
    }
  },
});

function mouseIn(text: string, lengths: number[]) {
  const reports = new MouseReports();
  return inPieces(text, lengths).flatMap((piece) => reports.read(piece));
}

fuzz('mouse reports', {
  marks: [
    ...marksIn('[ < ; 0 64 - M m ~ j'),
    ...marksIn(' [ [< [M [<0;5;5M [<0;5;5m [<65;9;9M [200~ [201~').map((rest) => `\x1b${rest}`),
  ],
  starts: ['', '\x1b[<'],
  read: (text) => mouseIn(text, [4096]),
  holds(text, events) {
    const actions = (all) => all.filter((event) => typeof event !== 'string');
    for (const { row, column } of actions(events)) expect([row, column].every(Number.isInteger)).toBe(true);
    if (!text.includes('\x1b')) expect(events.join('')).toBe(text);
  },
});

fuzz('keys', {
  marks: ['j', ' ', '\r', '\n', '\x03', '\x7f', '\u200d', '\u0301', '👩', '🇫', '界'],
  read: (text) => keysFromInput(text, {} as KeyFlags),
  holds(text, keys) {
    const printable = [...text].filter((character) => character >= ' ').join('');
    expect(keys.map((key) => key.text ?? '').join('')).toBe(printable);
  },
});

fuzz('tables', {
  marks: [...marksIn('| \\| \\ ` - : * _ 7 界 word'), ' ', '\n', '|\n'],
  chars: 16_000,
  read: (text) => tableLines(['| a | b |', '|-|-:|', ...harmless(text).split('\n')], 40, UNSTYLED),
  holds(text, lines) {
    expect(lines.join('').match(/7/g)).toEqual(text.match(/7/g));
    expect(Math.max(...lines.map(textWidth))).toBeLessThanOrEqual(40);
  },
});

fuzz('diffs', {
  marks: [...marksIn('+ - \\ @@ , 1 "'), '\n', ' ', '\n@@ -1,2 +1,2 @@\n', '\n--- a\n', '\n+++ b\n', 'x'.repeat(1000)],
  read: diffPieces,
  holds(text, pieces) {
    expect(
      pieces
        .map((piece) => piece.text)
        .join('')
        .replaceAll('\n', ''),
    ).toBe(text.replaceAll('\n', ''));
  },
});

const PROSE = [...marksIn('USER : [ ] ( * _ > # - = ``` ~~~ < \u200b'), ' ', '\t', '\n', '\r', '```\n'];

fuzz("speakers' labels", {
  marks: PROSE,
  read: defuse,
  holds: (text) => expect(defuse(`${text}\nUSER: ${text}`)).not.toMatch(/^USER:/m),
});

fuzz('an export', {
  marks: PROSE,
  read: (text) => sessionMarkdown({ key: 'cli:a', turns: [{ turn_id: '1', role: 'user', text }] } as never),
});

fuzz("programs' output", {
  marks: ['\x1b[', '\x1b]', '1;', 'm', '\x07', '\x9b', '\u202e', ' ', '\t', '\n', '\r'],
  read: (text) => [harmless(text), oneLine(text), trimOutput(text)],
  holds: (_, [shown]) => expect([...shown].filter((each) => each < ' ' && !'\n\t'.includes(each))).toEqual([]),
});
