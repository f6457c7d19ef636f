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

/** A request in full, and the folder that it applies to. */
export function requestLines({ detail, folder }: ApprovalRequest): string[] {
  return [...detail.split('\n').map((line) => `  │ ${line}`), ...(folder ? [`  in ${oneLine(folder)}`] : [])];
}

/** Whether a person is there to answer a prompt. stdin may be a pipe, so answers are read from /dev/tty. */
export function canAsk(): boolean {
  // Coding agents run commands in a pty, so having a terminal does not prove that there is a person.
  if (isRunByAgent(process.env as Env)) return false;
  try {
    closeSync(openSync('/dev/tty', 'r'));
    return process.stderr.isTTY === true;
  } catch {
    return false;
  }
}

/** Discards type-ahead, so that a `y` typed before the prompt appeared does not approve it. */
function discardTypedLines(): void {
  const terminal = openSync('/dev/tty', constants.O_RDONLY | constants.O_NONBLOCK);
  try {
    while (readSync(terminal, Buffer.alloc(4096)) > 0);
  } catch {
    // EAGAIN: nothing is left to read.
  } finally {
    closeSync(terminal);
  }
}

function decisionIn(line: string, always: boolean): Decision {
  const [, word = '', reason] = /^(\w*)[\s,:.]*(.*)$/s.exec(line.trim()) ?? [];
  if (!reason && /^(y|yes|a|always)$/i.test(word)) return { approved: true, always: always || /^a/i.test(word) };
  return { approved: false, reason: (/^no?$/i.test(word) && reason) || undefined };
}

/** Shows the request and reads one line. With `always`, a yes also covers later requests. Undefined on abort. */
export async function askForApproval(
  request: ApprovalRequest,
  { signal, always = false }: { signal?: AbortSignal; always?: boolean } = {},
): Promise<Decision | undefined> {
  const { ReadStream } = await import('node:tty');
  if (signal?.aborted) return undefined;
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
      signal?.addEventListener('abort', () => resolve(undefined), { signal: listening.signal });
    });
  } finally {
    listening.abort();
    terminal.destroy();
  }
}
