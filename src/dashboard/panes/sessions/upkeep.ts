import { basename, dirname } from 'node:path';
import { plural } from '../../../base/text.ts';
import { type Chat, sharedFile } from '../../../chats/chat.ts';
import { readSession } from '../../../chats/read-session.ts';
import { agentNames, openForm } from '../../actions/dialogs.ts';
import { choiceField, lineField, optionalLine } from '../../input/form.ts';
import type { Store } from '../../store/store.ts';
import { chatName } from '../../text/format.ts';
import { selectedChat } from './take-over.ts';

export function editChat(store: Store): void {
  const chat = selectedChat(store.scene) as Chat;
  const session = readSession(store.context, chat);
  const before = { title: session.title, agent: session.agent ?? '', model: session.model ?? '' };
  const agents = [...new Set(['', ...agentNames(store), before.agent])];
  const options = agents.map((value) => ({ label: value || 'not set', value }));
  openForm(store, {
    name: 'chat settings',
    title: `Edit ${chatName(chat)}`,
    verb: 'save',
    fields: {
      title: optionalLine('None', 'Title', before.title),
      agent: choiceField('Agent', options, agents.indexOf(before.agent)),
      model: optionalLine("The agent's own", 'Model', before.model),
    },
    submit: async ({ title, agent, model }) => {
      const { setSession } = await import('../../../chats/upkeep/set-session.ts');
      // Only changed fields are written: a bridge may have changed the title, or the agent's file may be broken.
      const answerer = agent !== before.agent || model !== before.model ? { agent, model } : {};
      await setSession(store.context, chat, { ...answerer, ...(title !== before.title && { title }) });
      store.live.refresh({ chat });
      return `Saved ${chatName(chat)}`;
    },
  });
}

export function exportChat(store: Store): void {
  const chat = selectedChat(store.scene) as Chat;
  openForm(store, {
    name: 'export',
    title: `Export ${chatName(chat)}`,
    verb: 'export',
    fields: { file: lineField('A .md or .json file', 'File', sharedFile(chat).replace(/json$/, 'md')) },
    submit: async ({ file }) => {
      const { exportToFile } = await import('../../../chats/transcript/export-session.ts');
      const { path, turns } = exportToFile(store.context, chat, file);
      return `Exported ${plural(turns, 'turn')} to ${basename(path)}, in ${dirname(path)}`;
    },
  });
}
