import { ENTRIES } from '../src/cli/entries.ts';
import { optionRows, usageOf } from '../src/cli/help.ts';
import { keyLabel } from '../src/dashboard/input/keys.ts';
import { helpSections } from '../src/dashboard/pages/help.ts';
import { BINDINGS, PANES } from '../src/dashboard/parts.ts';

const NOTICE = '<!-- `npm run docs` writes the rest of this page. -->';

const code = (text: string | undefined): string => (text ? `\`${text}\`` : '');

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

function keyReference(): string[] {
  return helpSections(
    BINDINGS,
    PANES.map(({ list }) => list),
    'sessions',
  ).map(({ title, rows }) => {
    const cells = rows.map(({ keys, help, id, command }) => [
      keys.map(keyLabel).map(code).join(' '),
      help,
      code(id),
      code(command),
    ]);
    const columns = rows.some(({ id }) => id) ? 4 : 2;
    const header = ['Key', 'Does', 'Action', 'Command'].slice(0, columns);
    return `## ${title}\n\n${table(
      header,
      cells.map((row) => row.slice(0, columns)),
    )}`;
  });
}

function commandReference(): Promise<string[]> {
  return Promise.all(
    ENTRIES.map(async (entry) => {
      const loaded = await entry.load();
      const commands = 'commands' in loaded ? loaded.commands : [loaded];
      const rows = commands.map((command) => {
        const path = 'commands' in loaded ? `${entry.name} ${command.name}` : entry.name;
        const options = optionRows(command).map(([option]) => code(option));
        return [code(usageOf(path, { ...command, options: undefined })), command.summary, options.join(' ')];
      });
      return `### arka ${entry.name}\n\n${table(['Command', 'Does', 'Options'], rows)}`;
    }),
  );
}

/** The pages that end in a reference made from the program's own tables, each with the text that it should end in. */
export async function references(): Promise<[path: string, ending: string][]> {
  const ending = (sections: string[]): string => `${[NOTICE, ...sections].join('\n\n')}\n`;
  return [
    ['docs/keys.md', ending(keyReference())],
    ['docs/commands.md', ending(await commandReference())],
  ];
}

export function withReference(page: string, ending: string): string {
  return page.split(NOTICE)[0] + ending;
}
