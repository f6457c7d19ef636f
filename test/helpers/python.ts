import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { sharedFile } from '../../src/chats/chat.ts';

/** Python Arka's way: the whole file read, changed and written in place, with the fields that it does not know kept. */
function python(home, to, change) {
  const path = join(home.sessions, sharedFile(to));
  const key = sharedFile(to).replace('_', ':').slice(0, -5);
  const fresh = { key, channel: to.channel, chat_id: key.split(':')[1], turns: [] };
  const stored = existsSync(path) ? JSON.parse(readFileSync(path, 'utf8')) : fresh;
  home.write(path, { ...stored, ...change(stored) });
}

let clock = 1_700_000_000;

/** With a window of four turns. */
export const pythonPush = (home, to, text, role = 'user', ts = ++clock) =>
  python(home, to, ({ turns }) => ({ chat_id: to.chatId, turns: [...turns, { role, text, ts }].slice(-4) }));

export const pythonReset = (home, to) =>
  python(home, to, () => ({ turns: [], reset_at: ++clock, reset_reason: 'manual' }));
