import { onTestFinished } from 'vitest';
import { ARKA, type Home, NODE } from './home.ts';
import { openTerminal, type Terminal } from './terminal.ts';

type Options = { args?: string[]; env?: Record<string, string>; columns?: number; rows?: number };

/** The built dashboard on a real pty, once its first frame is up. */
export async function openDashboard(home: Home, { args = [], env, ...size }: Options = {}) {
  const terminal = openTerminal({
    command: NODE,
    args: [ARKA, 'tui', ...args],
    env: { ...home.env, ...env },
    cwd: home.root,
    ...size,
  });
  onTestFinished(async () => void (await terminal.close()));
  await terminal.waitFor(/Sessions|Sub-agents/);
  return terminal;
}

/** Waits until the row with the selection marker holds `text`. */
export function selectedRow(terminal: Terminal, text: string) {
  return terminal.waitFor((screen) => screen.split('\n').some((line) => /^.▸[^│]*/.exec(line)?.[0].includes(text)));
}

/** Writes a chat's file as Python Arka would. Texts alternate between the user and the assistant. */
export function storeChat(home: Home, chatId: string, texts: string[], secondsAgo = 0, channel = 'cli') {
  const ts = Date.now() / 1000 - secondsAgo;
  const turns = texts.map((text, index) => ({
    role: index % 2 ? 'assistant' : 'user',
    text,
    ts: ts - texts.length + index,
  }));
  const session = { key: `${channel}:${chatId}`, channel, chat_id: chatId, turns, last_activity: ts };
  return home.write(`config/message-sessions/${channel}_${chatId}.json`, session);
}

/** Writes the record of a run that has ended. */
export function storeRun(home: Home, id: string, fields: object = {}) {
  const now = Date.now() / 1000 - 60;
  const run = { id, task: `Task ${id}`, status: 'done', created: now, started: now, finished: now, exit_code: 0 };
  return home.write(`cache/subagents/${id}.json`, { ...run, ...fields });
}

/** A terminal of this size that does nothing, for a dashboard that is rendered in the test's own process. */
export function stubScreen(columns: number, rows: number, quit = () => {}) {
  const nothing = () => {};
  const ignored = { writeRaw: nothing, handOver: nothing, placeCursor: nothing, setTitle: nothing, suspend: nothing };
  return { ...ignored, columns, rows, quit, watchMouse: () => nothing };
}
