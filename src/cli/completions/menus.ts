import type { Command, Entry, Group } from '../command.ts';

export interface Choice {
  word: string;
  help: string;
}

/** What can be typed at one point of a command line. Each script walks from menu to menu, a word at a time. */
export interface Menu {
  id: string;
  choices: Choice[];
  /** The words that lead to another menu. */
  steps: { words: string[]; to: string }[];
  /** The options that take a value, and the values where they are known. */
  values: { options: string[]; words: string[]; takesAgent: boolean }[];
  /** Whether its argument is an agent's name. */
  takesAgent?: boolean;
  /** After its first argument the rest is for another program, so file names are completed. */
  passesOn?: boolean;
}

/** The executables. The menu that each starts in has its name. */
export const PROGRAMS = ['arka', 'arka-tui', 'subagent', 'heartbeat'];

/** The list of agents changes, so the scripts run this on each Tab. */
export const LIST_AGENTS = 'arka agents list --names 2>/dev/null';

const HELP: Choice = { word: '--help', help: 'Show help' };

/** A placeholder in lower case lists the values: `markdown|json`. */
function wordsIn(placeholder: string): string[] {
  if (placeholder === 'GRANTS') return ['write', 'shell', 'write,shell'];
  return /^[a-z]+(\|[a-z]+)+$/.test(placeholder) ? placeholder.split('|') : [];
}

function commandMenu(id: string, command: Command | undefined): Menu {
  const options = Object.entries(command?.options ?? {}).map(([name, option]) => ({
    ...option,
    flags: option.short ? [`--${name}`, `-${option.short}`] : [`--${name}`],
  }));
  const words = wordsIn(command?.args?.[0] ?? '').map((word) => ({ word, help: '' }));
  return {
    id,
    choices: [...words, ...options.flatMap(({ flags, help }) => flags.map((word) => ({ word, help }))), HELP],
    steps: [],
    values: options.flatMap(({ flags, value }) =>
      value ? { options: flags, words: wordsIn(value), takesAgent: value === 'AGENT' } : [],
    ),
    takesAgent: command?.args?.[0] === 'AGENT',
    passesOn: command?.passesOn,
  };
}

function withCommands(menu: Menu, commands: (Entry | Command)[], prefix: string): Menu {
  return {
    ...menu,
    choices: [...commands.map(({ name, summary }) => ({ word: name, help: summary })), ...menu.choices],
    steps: commands.map(({ name, aliases = [] }) => ({ words: [name, ...aliases], to: prefix + name })),
  };
}

function entryMenus(name: string, loaded: Group | Command): Menu[] {
  if (!('commands' in loaded)) return [commandMenu(name, loaded)];
  const fallback = loaded.commands.find((command) => command.name === loaded.fallback);
  return [
    withCommands(commandMenu(name, fallback), loaded.commands, `${name}/`),
    ...loaded.commands.map((command) => commandMenu(`${name}/${command.name}`, command)),
  ];
}

export async function menusOf(entries: Entry[]): Promise<Menu[]> {
  const menus = (await Promise.all(entries.map(async ({ name, load }) => entryMenus(name, await load())))).flat();
  const arka = withCommands(commandMenu('arka', undefined), entries, '');
  arka.choices.push({ word: '--version', help: 'Print the version' });
  // Bare, or with one of the dashboard's options, `arka-tui` is `arka tui`.
  const dashboard = menus.find(({ id }) => id === 'tui')?.choices.filter((choice) => choice !== HELP) ?? [];
  const arkaTui: Menu = {
    ...arka,
    id: 'arka-tui',
    choices: [...arka.choices, ...dashboard],
    steps: [...arka.steps, { words: dashboard.map(({ word }) => word), to: 'tui' }],
  };
  return [arka, arkaTui, ...menus];
}
