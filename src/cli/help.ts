import type { Command, Entry, Group } from './command.ts';

export function table(rows: [string, string][]): string[] {
  const width = Math.max(...rows.map(([left]) => left.length));
  return rows.map(([left, right]) => `  ${left.padEnd(width)}  ${right}`);
}

export function section(title: string, lines: string[]): string[] {
  return lines.length > 0 ? ['', `${title}:`, ...lines] : [];
}

const indented = (lines: string[]): string[] => lines.map((line) => `  ${line}`);

export function usageOf(path: string, command: Command): string {
  return [path, ...(command.args ?? []), command.options && '[options]'].filter(Boolean).join(' ');
}

export function optionRows(command: Command): [string, string][] {
  return Object.entries(command.options ?? {}).map(([name, { short, value, help }]) => [
    `${short ? `-${short}, ` : ''}--${name}${value ? ` ${value}` : ''}`,
    help,
  ]);
}

export function commandHelp(path: string, command: Command): string[] {
  return [
    `Usage: ${usageOf(path, command)}`,
    '',
    `${command.summary}.`,
    ...section('Options', table(optionRows(command))),
    ...section('Also called', indented(command.aliases ? [command.aliases.join(', ')] : [])),
    ...section('Examples', indented(command.examples)),
  ];
}

export function groupHelp(path: string, entry: Entry, { commands }: Group): string[] {
  return [
    `Usage: ${path} COMMAND`,
    '',
    `${entry.summary}.`,
    ...section('Commands', table(commands.map(({ name, summary }) => [name, summary]))),
    ...section('Examples', indented(commands.flatMap(({ examples }) => examples.slice(0, 1)).slice(0, 5))),
    '',
    `More: ${path} COMMAND --help`,
  ];
}

export function mainHelp(entries: Entry[]): string[] {
  return [
    'Usage: arka COMMAND',
    '',
    "Watch and steer an AI agent's chats, background sub-agents, routines and webhook.",
    ...section('Commands', table(entries.map(({ name, summary }) => [name, summary]))),
    ...section(
      'Examples',
      table([
        ['arka tui --demo', 'A tour that needs no key and no set-up'],
        ['arka tui', 'Your own chats and sub-agents, live'],
        [`subagent spawn "Summarize today's git log"`, 'Work that goes on after the shell exits'],
      ]),
    ),
    '',
    'More: arka COMMAND --help, arka --version',
  ];
}
