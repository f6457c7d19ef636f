import { closeSync, constants, openSync, readSync } from 'node:fs';
import type { Env } from '../base/settings/paths.ts';
import { oneLine } from '../base/text.ts';
import { type ApprovalRequest, type Decision, describeGrant, type Grant, parseGrants } from '../gates/approval.ts';
import { isRunByAgent } from '../gates/person.ts';
import type { Call, Option } from './call.ts';
import { stderr, warn } from './output.ts';

export const ALLOW_OPTION = {
  allow: {
    value: 'GRANTS',
    help: 'What the model may do without asking: write, shell, "shell:npm test", mcp:SERVER',
    personOnly: true,
  },
} satisfies Record<string, Option>;

export function grantsIn(call: Call): Grant[] {
  return parseGrants(call.options('allow'));
}

/** The whole of a request, and where it would happen. */
export function requestLines({ detail, folder }: ApprovalRequest): string[] {
  return [...detail.split('\n').map((line) => `  │ ${line}`), ...(folder ? [`  in ${oneLine(folder)}`] : [])];
}

/** Whether a person is there to see a request and answer it. Stdin may be a pipe, so the terminal is opened anew. */
export function canAsk(): boolean {
  // Coding agents run their commands in terminals of their own.
  if (isRunByAgent(process.env as Env)) return false;
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return process.stderr.isTTY === true;
  } catch {
    return false;
  }
}

/** A `y` that was typed before the request appeared is no answer to it. */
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

function decisionIn(line: string, always: boolean): Decision {
  const [, word = '', reason] = /^(\w*)[\s,:.]*(.*)$/s.exec(line.trim()) ?? [];
  if (!reason && /^(y|yes|a|always)$/i.test(word)) return { approved: true, always: always || /^a/i.test(word) };
  return { approved: false, reason: (/^no?$/i.test(word) && reason) || undefined };
}

/** Shows the request and reads one line. With `always`, a yes is for good. Undefined if `signal` withdraws it first. */
export async function askForApproval(
  request: ApprovalRequest,
  signal: AbortSignal,
  always = false,
): Promise<Decision | undefined> {
  const { ReadStream } = await import('node:tty');
  if (signal.aborted) return undefined;
  discardTypedLines();
  const standing =
    request.always &&
    `${always ? 'A yes also allows' : 'Answer a to allow'} ${describeGrant(request.always)} from now on.`;
  warn('', `It wants to ${request.summary}:`, requestLines(request), standing);
  stderr.write('Allow this? [y/N] ');
  const terminal = new ReadStream(openSync('/dev/tty', 'r'));
  const listening = new AbortController();
  try {
    return await new Promise((resolve) => {
      terminal.once('data', (line) => resolve(decisionIn(String(line), always)));
      for (const event of ['end', 'error']) terminal.once(event, () => resolve({ approved: false }));
      signal.addEventListener('abort', () => resolve(undefined), { signal: listening.signal });
    });
  } finally {
    listening.abort();
    terminal.destroy();
  }
}
