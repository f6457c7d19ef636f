import { fstatSync, writeSync } from 'node:fs';
import type { Damage } from '../base/files/damage.ts';
import { errorCode, explain } from '../base/refusal.ts';
import { harmless } from '../base/text.ts';
import { sleepBlocking } from '../base/wait.ts';

// Output goes straight to the descriptors: setting up process.stdout takes as long as a whole push.

/** The command's work may well be done, so this is never reported as a refusal of it. */
export class OutputFailure extends Error {}

class Channel {
  /** Set once the reader has gone, as after `| head -1`. The work goes on; only the printing stops. */
  readonly closed = { aborted: false };
  #isTerminal: boolean | undefined;

  constructor(private readonly descriptor: number) {}

  get isTerminal(): boolean {
    this.#isTerminal ??= fstatSync(this.descriptor).isCharacterDevice();
    return this.#isTerminal;
  }

  /** A pipe gets the text byte for byte. A terminal gets it with its control characters spelled out. */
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

export function warnKeptAside(keptAside: string | undefined): void {
  warn(keptAside && `The file that was there is damaged. It is kept as ${keptAside}`);
}

export function warnIfCut(shown: number, total: number): void {
  warn(shown < total && `Showing ${shown} of ${total}. Use --limit N or --all for more.`);
}
