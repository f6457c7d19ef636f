import type { Concern } from '../../app/overview/concerns.ts';
import { facts, hanging, safeLine } from '../format.ts';
import { type Action, keyLabel } from '../keymap.ts';
import { PANES } from '../lists.ts';
import type { PaneId } from '../state.ts';
import { fit, textWidth } from '../text.ts';
import { FIELD_KEYS } from '../text-field.ts';
import { type Page, type PageLook, plainPage } from './page.ts';

const HELP_COLUMN = 58;

export function welcomePage({ overview, theme, width, key }: PageLook): Page {
  const engine =
    overview.engine === null
      ? [
          `No engine is set up yet. Add one line to ${safeLine(overview.settings.config)}/.env:`,
          theme.code('  AGENT_COMMAND="claude -p"'),
          theme.code('  ANTHROPIC_API_KEY=…'),
          `Other providers' keys work too, as does a running Ollama. ${theme.code('arka doctor')} checks it.`,
        ]
      : [overview.engine ? `Your engine is ${safeLine(overview.engine)}.` : ''];
  return plainPage('Welcome', width, [
    "Your agent's chats and background work appear here as they happen.",
    '',
    `For a tour with no set-up, quit and run ${theme.code('arka tui --demo')}`,
    '',
    engine,
    '',
    facts(theme, width, [
      [key('ask'), 'ask the agent'],
      [key('spawn'), 'spawn a sub-agent'],
      [key('help'), 'all keys'],
    ]),
  ]);
}

export function concernPage(concern: Concern, { overview, theme, width, key }: PageLook): Page {
  const words = (): string[] => {
    switch (concern.kind) {
      case 'damaged':
        return [
          `${safeLine(concern.damage.path)}: ${safeLine(concern.damage.reason)}.`,
          concern.byHand
            ? 'Edit the file. Its other routines still work.'
            : `Repair it by hand, or press ${key('fix')} to move it aside, whole, under another name.`,
        ];
      case 'stranded':
        return [
          `${safeLine(concern.folder)} holds sub-agents, routines or history, but Arka uses ${safeLine(overview.settings.cache)}.`,
          `${key('fix')} merges them into the folder in use, and overwrites nothing.`,
        ];
      case 'fault':
        return ['The dashboard shows what it last read, and tries again every few seconds.'];
      default:
        return [
          'Its process ended without cleaning up, as after a kill or a restart.',
          `${key('fix')} starts it again.`,
        ];
    }
  };
  return plainPage('Needs you', width, [theme.bold(safeLine(concern.text)), words().flatMap((line) => ['', line])]);
}

export interface HelpSection {
  title: string;
  rows: { keys: readonly string[]; help: string; id?: string; command?: string }[];
}

/** The keys by where they work, those of `first` ahead of the other panes'. The key reference is made from this too. */
export function helpSections(keymap: Action[], first: PaneId): HelpSection[] {
  const others = (Object.keys(PANES) as PaneId[]).filter((pane) => pane !== first);
  const ofPane = (pane: PaneId): HelpSection => ({
    title: PANES[pane].title,
    rows: keymap.filter(({ panes }) => panes?.includes(pane)),
  });
  const anywhere = keymap.filter(({ panes }) => !panes);
  return [
    ofPane(first),
    { title: 'Anywhere', rows: anywhere },
    ...others.map(ofPane),
    { title: 'In a text field', rows: FIELD_KEYS },
  ];
}

export function helpPage(keymap: Action[], pane: PaneId, { theme, width }: PageLook): Page {
  const columns = Math.max(1, Math.floor(width / HELP_COLUMN));
  const columnWidth = Math.floor(width / columns);
  const lines = helpSections(keymap, pane).flatMap(({ title, rows }) => {
    const labels = rows.map(({ keys }) => safeLine(keys.slice(0, 2).map(keyLabel).join(' ')));
    const keyWidth = Math.max(5, ...labels.map(textWidth)) + 2;
    const row = (help: string, label = ''): string[] =>
      hanging(theme.accent(fit(label, keyWidth)), help, columnWidth - 2);
    return [theme.bold(title), ...rows.flatMap(({ help }, index) => row(help, labels[index])), ''];
  });
  const height = Math.ceil(lines.length / columns);
  const row = (index: number): string =>
    Array.from({ length: columns }, (_, column) => fit(lines[column * height + index] ?? '', columnWidth)).join('');
  return plainPage('Keys', width, [Array.from({ length: height }, (_, index) => row(index).trimEnd())]);
}
