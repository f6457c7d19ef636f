import { closeSync, constants, openSync, readSync } from 'node:fs';
import { Refusal } from '../base/refusal.ts';
import { type ApprovalRequest, GRANTS, type Grant } from '../gates/approval.ts';
import type { Call, Option } from './call.ts';
import { stderr, warn } from './output.ts';

export const ALLOW_OPTION = {
  allow: { value: 'write,shell', help: 'Let the model write files, run commands, or both, without asking' },
} satisfies Record<string, Option>;

export function grantsIn(call: Call): Grant[] {
  const words = (call.option('allow') ?? '')
    .toLowerCase()
    .split(/[\s,]+/)
    .filter(Boolean);
  const unknown = words.find((word) => !GRANTS.includes(word as Grant));
  if (unknown)
    throw new Refusal('usage', `--allow does not know "${unknown}"`, 'It takes write, shell or write,shell.');
  return GRANTS.filter((grant) => words.includes(grant));
}

/** Whether a person is there to see a question and answer it. Stdin may be a pipe, so the terminal is opened anew. */
export function canAsk(): boolean {
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return process.stderr.isTTY === true;
  } catch {
    return false;
  }
}

/** A `y` that was typed before the question appeared is no answer to it. */
function discardTypedLines(): void {
  const terminal = openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    while (readSync(terminal, Buffer.alloc(4096)) > 0);
  } catch {
    // Nothing more is waiting.
  } finally {
    closeSync(terminal);
  }
}

/** Shows the request and reads one line. Undefined if `signal` withdraws the question first. */
export async function askForApproval(request: ApprovalRequest, signal: AbortSignal): Promise<boolean | undefined> {
  const { ReadStream } = await import('node:tty');
  if (signal.aborted) return undefined;
  discardTypedLines();
  warn(
    '',
    `It wants to ${request.summary}:`,
    request.detail.split('\n').map((line) => `  │ ${line}`),
  );
  stderr.write('Allow this? [y/N] ');
  const terminal = new ReadStream(openSync('/dev/tty', 'r'));
  const listening = new AbortController();
  try {
    return await new Promise((resolve) => {
      terminal.once('data', (line) => resolve(/^y(es)?$/i.test(String(line).trim())));
      for (const event of ['end', 'error']) terminal.once(event, () => resolve(false));
      signal.addEventListener('abort', () => resolve(undefined), { signal: listening.signal });
    });
  } finally {
    listening.abort();
    terminal.destroy();
  }
}
