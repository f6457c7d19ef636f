import { graphemes } from '../text/width.ts';

/**
 * One key press. `name` is the character itself ('j', 'G', '?'), 'space', 'escape', 'paste' or a value of
 * `NAME_BY_FLAG`, after any 'ctrl+', 'alt+' or 'shift+'. Only a key that types something has `text`.
 */
export interface Key {
  name: string;
  text?: string;
}

const NAME_BY_FLAG = {
  upArrow: 'up',
  downArrow: 'down',
  leftArrow: 'left',
  rightArrow: 'right',
  pageUp: 'pageup',
  pageDown: 'pagedown',
  home: 'home',
  end: 'end',
  return: 'enter',
  tab: 'tab',
  backspace: 'backspace',
  delete: 'delete',
} as const;

type NamedFlag = keyof typeof NAME_BY_FLAG;

/** What Ink reports beside the input. */
export type KeyFlags = Record<NamedFlag | 'escape' | 'ctrl' | 'meta' | 'shift', boolean> & { eventType?: string };

function typedKey(character: string): Key {
  if (character === ' ') return { name: 'space', text: ' ' };
  if (character === '\r') return { name: 'enter' };
  if (character === '\t') return { name: 'tab' };
  if (character > ' ') return { name: character, text: character };
  return { name: `ctrl+${String.fromCharCode(character.charCodeAt(0) + 64).toLowerCase()}` };
}

/** The keys in one of Ink's input events, which holds several when they were typed faster than they were read. */
export function keysFromInput(input: string, flags: KeyFlags): Key[] {
  if (flags.eventType === 'release') return [];
  // Two quick presses of Escape look like Alt-Escape.
  if (flags.escape) return flags.meta ? [{ name: 'escape' }, { name: 'escape' }] : [{ name: 'escape' }];
  if (flags.tab && flags.shift) return [{ name: 'shift+tab' }];
  if (flags.return && flags.shift) return [{ name: 'shift+enter' }];

  const prefix = (flags.ctrl ? 'ctrl+' : '') + (flags.meta ? 'alt+' : '');
  const flag = (Object.keys(NAME_BY_FLAG) as NamedFlag[]).find((candidate) => flags[candidate]);
  if (flag) return [{ name: prefix + NAME_BY_FLAG[flag] }];

  // Control characters are split off first, since grapheme segmentation would join CR and LF into one key.
  const runs = input.split(/([^ -\uffff])/);
  const keys = runs.flatMap((run, index) => (index % 2 === 1 ? run : graphemes(run))).map(typedKey);
  return prefix ? keys.map(({ name }) => ({ name: prefix + name })) : keys;
}

export function keyFromPaste(text: string): Key {
  return { name: 'paste', text: text.replace(/\r\n?/g, '\n') };
}

const KEY_LABELS: Record<string, string> = {
  escape: 'esc',
  up: '↑',
  down: '↓',
  left: '←',
  right: '→',
  pageup: 'pgup',
  pagedown: 'pgdn',
};

export function keyLabel(name: string): string {
  return name.replace(/[a-z]{2,}$/, (word) => KEY_LABELS[word] ?? word);
}
