import { createAgent } from '../../agents/files/create-agent.ts';
import { type AgentView, agentNames, listAgents, viewAgent } from '../../agents/list-agents.ts';
import { firstChars, oneLine } from '../../base/text.ts';
import { type Exit, type Group, JSON_OPTION } from '../command.ts';
import { table } from '../help.ts';
import { print, printJson } from '../output.ts';

const DESCRIPTION_CHARS = 80;

function listRow({ name, engine, problem, description = '', chats = [] }: AgentView): [string, string] {
  const about = [engine, firstChars(oneLine(description), DESCRIPTION_CHARS), chats.join(', ')];
  return [name, problem ? `✗ ${problem}` : about.filter(Boolean).join(' · ')];
}

function detailLines(view: AgentView): string[] {
  const { name, path, problem, instructions, notes = [], timeout, broken: _broken, ...fields } = view;
  const rows = Object.entries({ file: path, ...fields, timeout: timeout && `${timeout} s`, problem })
    .map(([field, value]): [string, string] => [field, oneLine([value ?? ''].flat().join(', '))])
    .filter(([, value]) => value !== '');
  const noted = notes.map((note): [string, string] => ['note', note]);
  return [name, ...table([...rows, ...noted]), ...(instructions ? ['', instructions] : [])];
}

export const agents: Group = {
  fallback: 'list',
  commands: [
    {
      name: 'list',
      aliases: ['ls'],
      summary: 'List your agents and the coding agents, with what runs each or why nothing can',
      options: { names: { help: 'Print only the names' }, ...JSON_OPTION },
      examples: ['arka agents list'],
      async run(call): Promise<Exit> {
        if (call.has('names')) return print(agentNames(call.context.settings));
        const views = await listAgents(call.context.settings);
        if (call.has('json')) return printJson(views);
        print(`Agents (${views.length}):`, table(views.map(listRow)));
        print(!views.some(({ path }) => path) && 'Make one of your own with `arka agents new NAME`.');
      },
    },
    {
      name: 'show',
      summary: "Print an agent's settings and instructions. Exits 1 if its file is broken",
      args: ['AGENT'],
      options: JSON_OPTION,
      examples: ['arka agents show support'],
      async run(call): Promise<Exit> {
        const view = await viewAgent(call.context.settings, call.arg('AGENT'));
        if (call.has('json')) printJson(view);
        else print(detailLines(view));
        return view.broken ? 1 : 0;
      },
    },
    {
      name: 'new',
      summary: 'Make an agent file to fill in, and print its path',
      args: ['NAME'],
      examples: ['arka agents new support', '$EDITOR "$(arka agents new default)"'],
      run: async (call): Promise<Exit> => print(await createAgent(call.context.settings, call.arg('NAME'))),
    },
  ],
};
