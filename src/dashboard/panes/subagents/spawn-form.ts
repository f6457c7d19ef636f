import type { Context } from '../../../base/context.ts';
import { orUndefined } from '../../../base/refusal.ts';
import type { Chat } from '../../../chats/chat.ts';
import { parseGrants } from '../../../gates/approval.ts';
import { isInRepository } from '../../../runs/isolation/repository.ts';
import { countWorking, type Run } from '../../../runs/run.ts';
import { spawnSubagent, workFolder } from '../../../runs/spawn-subagent.ts';
import { agentNames, openForm } from '../../actions/dialogs.ts';
import { goTo, select } from '../../actions/navigation.ts';
import {
  type ChoiceEntry,
  choiceField,
  ifGiven,
  optionalLine,
  type SwitchEntry,
  switchField,
  textField,
} from '../../input/form.ts';
import { selectedIn } from '../../list.ts';
import type { PaneId } from '../../state.ts';
import type { Store } from '../../store/store.ts';
import { chatName } from '../../text/format.ts';
import { chatList } from '../sessions/list.ts';
import { startedWords } from './actions.ts';
import { toRun } from './list.ts';

function folderName({ cwd, settings: { paths } }: Context): string {
  return `${cwd()}/`.startsWith(`${paths.home}/`) ? `~${cwd().slice(paths.home.length)}` : cwd();
}

function agentField(store: Store): ChoiceEntry<string | undefined> {
  const named = agentNames(store).flatMap((name) => (name === 'default' ? [] : { label: name, value: name }));
  return choiceField('Agent', [{ label: 'default', value: undefined }, ...named]);
}

function isRepository({ context }: Store, folder: string): boolean {
  // A path that is still being typed is refused.
  return orUndefined(() => isInRepository(workFolder(context, ifGiven(folder)))) ?? false;
}

function isolateField(store: Store, folder: string): SwitchEntry {
  const isPossible = isRepository(store, folder);
  return switchField('Isolate', isPossible ? 'work in a copy' : 'needs a git repository', isPossible);
}

function chatField({ ui, scene }: Store): ChoiceEntry<Chat | undefined> | undefined {
  const chat = ui.pane === 'sessions' ? selectedIn(scene, chatList)?.chat : undefined;
  if (!chat) return undefined;
  const options = [
    { label: `attach ${chatName(chat)}`, value: chat },
    { label: 'none', value: undefined },
  ];
  // A guest could ask the bot about a result in its chat, so only a terminal chat is attached by default.
  return choiceField('Chat', options, chat.channel === 'cli' ? 0 : 1);
}

/** Shows the new run, unless the person has moved on meanwhile. */
function show(store: Store, { id }: Run, from: PaneId): void {
  if (store.ui.dialog || store.ui.pane !== from || from === 'subagents') select(store, 'subagents', id);
  else goTo(store, toRun(id));
}

export function spawn(store: Store): void {
  const { context } = store;
  const { pane } = store.ui;
  const { runs, settings } = store.scene.overview;
  const isFull = countWorking(runs) >= settings.maxRuns;
  openForm(store, {
    name: 'task',
    title: isFull ? 'Queue a sub-agent: no slot is free' : 'Spawn a sub-agent',
    verb: isFull ? 'queue' : 'spawn',
    fields: {
      task: textField('Its task', 'Task'),
      folder: optionalLine(folderName(context), 'Folder'),
      agent: agentField(store),
      model: optionalLine("The agent's own", 'Model'),
      isolate: isolateField(store, ''),
      grants: optionalLine('Such as shell:npm test', 'Allow'),
      chat: chatField(store),
    },
    onTyped: { folder: (folder) => ({ isolate: isolateField(store, folder) }) },
    async submit({ task, folder, agent, model, isolate, grants, chat }) {
      const notes: string[] = [];
      const run = await spawnSubagent(store.context, {
        task,
        chat,
        asker: 'person',
        queue: true,
        cwd: ifGiven(folder),
        chosen: { agent, model: ifGiven(model) },
        // Off counts as a choice only inside a repository. Elsewhere it must not overrule an agent that needs
        // isolation.
        isolate: isolate || (isRepository(store, folder) ? false : undefined),
        allow: parseGrants(grants),
        onNote: (note) => notes.push(note),
      });
      const words = startedWords(store, run, run.isolation ? 'started in a copy' : 'started');
      show(store, run, pane);
      return [words, ...notes].join('. ');
    },
  });
}
