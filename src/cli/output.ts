import { fstatSync, writeSync } from 'node:fs';
import type { Damage } from '../base/files/damage.ts';
import { errorCode, explain } from '../base/refusal.ts';
import { harmless } from '../base/text.ts';
import { sleepBlocking } from '../base/wait.ts';

// Output is written straight to the file descriptors, since initialising process.stdout takes as long as a whole
// `session push`.

/** A failed write to stdout. The command itself may have succeeded, so this is never reported as its refusal. */
export class OutputFailure extends Error {}

class Channel {
  /** Set on EPIPE, as after `| head -1`. Printing stops and the work goes on. Shaped to stand in for an AbortSignal. */
  readonly closed = { aborted: false };
  #isTerminal: boolean | undefined;

  constructor(private readonly descriptor: number) {}

  get isTerminal(): boolean {
    this.#isTerminal ??= fstatSync(this.descriptor).isCharacterDevice();
    return this.#isTerminal;
  }

  /** A pipe gets the text unchanged. A terminal gets it with its control characters made visible. */
  write(text: string): void {
    const bytes = Buffer.from(this.isTerminal ? harmless(text) : text);
    for (let sent = 0; sent < bytes.length && !this.closed.aborted; ) {
      try {
        sent += writeSync(this.descriptor, bytes, sent);
      } catch (error) {
        const code = errorCode(error);
        if (code === 'EAGAIN') sleepBlocking(2);
        else if (code === 'EPIPE' || code === 'EIO' || code === 'ECONNRESET') this.closed.aborted = true;
        else this.#fail(error);
      }
    }
  }

  #fail(error: unknown): void {
    this.closed.aborted = true;
    if (this !== stderr) throw new OutputFailure(`could not write the output: ${explain(error).message}`);
  }
}

export const stdout: Channel = new Channel(1);
export const stderr: Channel = new Channel(2);

type Line = string | false | undefined | null;

function linesText(lines: Line[]): string {
  return lines.map((line) => (typeof line === 'string' ? `${line}\n` : '')).join('');
}

/** Lines that are false or absent are left out. */
export function print(...lines: (Line | Line[])[]): void {
  stdout.write(linesText(lines.flat()));
}

export function warn(...lines: (Line | Line[])[]): void {
  stderr.write(linesText(lines.flat()));
}

/** ASCII only, as Python prints it, which also makes it safe for a terminal. */
export function printJson(value: unknown): void {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  print(JSON.stringify(value, null, 2).replace(/[\x7f-\uffff]/g, escaped));
}

export function warnDamaged(damaged: (Damage | undefined)[]): void {
  warn(
    damaged.map((damage) => damage && `Damaged, and skipped: ${damage.path} (${damage.reason}). See \`arka doctor\`.`),
  );
}

export function warnIfCut(shown: number, total: number): void {
  warn(shown < total && `Showing ${shown} of ${total}. Use --limit N or --all for more.`);
}
