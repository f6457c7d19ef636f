import {
  appendFileSync,
  closeSync,
  futimesSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  unlinkSync,
} from 'node:fs';
import { join } from 'node:path';
import { ifPresent, inFolder, namesIn, PRIVATE_FILE } from '../../base/files/files.ts';
import { isAlive, thisProcess } from '../../base/processes/process-identity.ts';
import { sleep } from '../../base/wait.ts';
import { type Chat, chatFingerprint } from '../chat.ts';

// Answers within one chat run in order, across processes. Each takes a ticket: a file named by chat, time and owner. It
// ends in `.wait` while it queues and in `.draft` while it answers, and the reply streams into it for dashboards to
// show. An answer may take minutes, so a ticket is valid for as long as its owner lives and updates its mtime.

const POLL_MS = 15;
const TOUCH_MS = 1000;
/** If a ticket's mtime stands still for this long, its owner is taken to be suspended. */
const SUSPENDED_SECONDS = 5;
const SAY_AFTER_SECONDS = 1;

let ticketsIssued = 0;

export function queueFolder(sessionsFolder: string): string {
  return join(sessionsFolder, '.answering');
}

function ownerLives(ticket: string): boolean {
  const [, , pid, start = ''] = ticket.split('.');
  return isAlive({ pid: Number(pid), start });
}

/** A chat's tickets, oldest first. Those of dead owners are removed. */
export function sweepTickets(sessionsFolder: string, chat: Chat): string[] {
  const folder = queueFolder(sessionsFolder);
  const prefix = chatFingerprint(chat);
  const live: string[] = [];
  for (const ticket of namesIn(folder).sort()) {
    if (!ticket.startsWith(prefix)) continue;
    if (ownerLives(ticket)) live.push(ticket);
    else rmSync(join(folder, ticket), { force: true });
  }
  return live;
}

interface Waiter {
  signal: AbortSignal;
  /** Tells the person why nothing is happening. */
  say(note: string): void;
}

/** Returns a function to call on each poll with the tickets ahead. It removes those whose owners are suspended. */
function watchAhead(folder: string, { say }: Waiter): (ahead: string[]) => void {
  const seen = new Map<string, { touched: number | undefined; since: number }>();
  const started = process.uptime();
  let said = false;
  return (ahead) => {
    const now = process.uptime();
    for (const ticket of ahead) {
      const pid = ticket.split('.')[2];
      const touched = statSync(join(folder, ticket), { throwIfNoEntry: false })?.mtimeMs;
      const last = seen.get(ticket);
      if (!last || last.touched !== touched) seen.set(ticket, { touched, since: now });
      else if (now - last.since > SUSPENDED_SECONDS) {
        rmSync(join(folder, ticket), { force: true });
        say(`Process ${pid} seems to be suspended, so this answer goes first.`);
      }
      if (!said && now - started > SAY_AFTER_SECONDS) {
        said = true;
        say(`Waiting for process ${pid} to finish its answer in this chat.`);
      }
    }
  };
}

/** Runs `answer` once every earlier answer in the chat has ended. It is passed a function that appends to the draft. */
export async function inTurn<T>(
  sessionsFolder: string,
  chat: Chat,
  waiter: Waiter,
  answer: (draft: (text: string) => void) => Promise<T>,
): Promise<T> {
  const folder = queueFolder(sessionsFolder);
  const { pid, start } = thisProcess();
  const name = `${chatFingerprint(chat)}.${Date.now()}.${pid}.${start}.${String(ticketsIssued++).padStart(9, '0')}`;
  const waiting = `${name}.wait`;
  const drafting = `${name}.draft`;
  let current = drafting;
  const move = (to: string): void => {
    ifPresent(() => renameSync(join(folder, current), join(folder, to)));
    current = to;
  };
  const watch = watchAhead(folder, waiter);
  const blocked = (): boolean => {
    const ahead = sweepTickets(sessionsFolder, chat).filter(
      (ticket) => !ticket.startsWith(`${name}.`) && (ticket.endsWith('.draft') || ticket < name),
    );
    watch(ahead);
    return ahead.length > 0;
  };

  // Create the `.draft` first and check for rivals after, so that two answers can never both see none.
  const descriptor = inFolder(folder, () => openSync(join(folder, drafting), 'a', PRIVATE_FILE));
  const touching = setInterval(() => futimesSync(descriptor, new Date(), new Date()), TOUCH_MS);
  try {
    while (blocked()) {
      move(waiting);
      do {
        waiter.signal.throwIfAborted();
        await sleep(POLL_MS);
      } while (blocked());
      move(drafting);
    }
    waiter.signal.throwIfAborted();
    return await answer((text) => appendFileSync(descriptor, text));
  } finally {
    clearInterval(touching);
    closeSync(descriptor);
    ifPresent(() => unlinkSync(join(folder, current)));
  }
}

/** The replies being written now, by chat fingerprint. */
export function readDrafts(sessionsFolder: string): Map<string, string> {
  const folder = queueFolder(sessionsFolder);
  const drafts = new Map<string, string>();
  for (const ticket of namesIn(folder, '.draft').filter(ownerLives)) {
    const chat = ticket.slice(0, ticket.indexOf('.'));
    drafts.set(chat, drafts.get(chat) || (ifPresent(() => readFileSync(join(folder, ticket), 'utf8')) ?? ''));
  }
  return drafts;
}
