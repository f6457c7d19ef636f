import { diffArrays } from 'diff';

const DIFF_MS = 2000;
/** A file that was converted to CRLF twice has two carriage returns. */
const LINE_END = /\r{0,2}\n/g;

/** A model reads and writes plain newlines, whatever the file has. */
export function plainLineEnds(text: string): string {
  return text.replace(LINE_END, '\n');
}

/** `text` with the line ends of `file`. If those are mixed, a new line takes that of its neighbour. */
export function withLineEndsOf(file: string, text: string): string {
  if (!file.includes('\r\n')) return text;
  const ends: string[] = file.match(LINE_END) ?? [];
  if (ends.every((end) => end === '\r\n')) return text.replace(LINE_END, '\r\n');
  const newLines = text.split(LINE_END);
  const changes = diffArrays(file.split(LINE_END), newLines, { timeout: DIFF_MS }) ?? [];
  /** For each new line, the old one whose end it takes. */
  const sources: number[] = [];
  /** The next old line, and how many old lines were removed just before it. */
  let next = 0;
  let replaced = 0;
  for (const { added, removed, count } of changes) {
    for (let line = 0; line < count && !removed; line++) {
      sources.push(added ? next - Math.max(1, replaced - line) : next + line);
    }
    replaced = removed ? count : 0;
    if (!added) next += count;
  }
  const endOf = (line: number): string => ends[Math.min(Math.max(0, sources[line] ?? line), ends.length - 1)] ?? '\n';
  return newLines.map((line, index) => (index < newLines.length - 1 ? line + endOf(index) : line)).join('');
}
