import type { Preferences } from '../../app/preferences/schema.ts';
import { ESC } from './sgr.ts';

export type Paint = (text: string) => string;

type Tone = 'accent' | 'good' | 'warn' | 'bad' | 'code' | 'muted';

export type Theme = Record<Tone | 'bold' | 'italic' | 'underline' | 'strike' | 'inverse' | 'selected', Paint>;

/** Indexes into the 256-colour palette. Those of `auto` are legible on both white and black backgrounds. */
const PALETTES: Record<'auto' | 'dark' | 'light', Record<Tone | 'bar', number>> = {
  auto: { accent: 32, good: 29, warn: 166, bad: 197, code: 134, muted: 243, bar: 25 },
  dark: { accent: 75, good: 114, warn: 215, bad: 203, code: 183, muted: 246, bar: 24 },
  light: { accent: 25, good: 28, warn: 130, bad: 160, code: 90, muted: 241, bar: 25 },
};

const COLOUR_CODE = new RegExp(`${ESC}\\[(?:38;5;\\d+|39|2)m`, 'g');

/** The style is reopened after any inner code that closes it, so that paints can be nested. */
function style(open: string, close: number): Paint {
  const [start, end] = [`${ESC}[${open}m`, `${ESC}[${close}m`];
  return (text) => text && start + text.replaceAll(end, end + start) + end;
}

const colour = (index: number): Paint => style(`38;5;${index}`, 39);
const plain: Paint = (text) => text;

const EMPHASIS = {
  bold: style('1', 22),
  italic: style('3', 23),
  underline: style('4', 24),
  inverse: style('7', 27),
  strike: style('9', 29),
};

function colourTheme({ bar, ...tones }: (typeof PALETTES)['auto']): Theme {
  const paints = Object.entries(tones).map(([tone, index]) => [tone, colour(index)]);
  const [background, white] = [style(`48;5;${bar}`, 49), colour(231)];
  return {
    ...EMPHASIS,
    ...(Object.fromEntries(paints) as Record<Tone, Paint>),
    selected: (line) => background(white(line.replace(COLOUR_CODE, ''))),
  };
}

export const THEMES: Record<Preferences['theme'], Theme> = {
  auto: colourTheme(PALETTES.auto),
  dark: colourTheme(PALETTES.dark),
  light: colourTheme(PALETTES.light),
  mono: {
    ...EMPHASIS,
    accent: EMPHASIS.bold,
    good: plain,
    warn: EMPHASIS.bold,
    bad: EMPHASIS.bold,
    code: plain,
    muted: style('2', 22),
    selected: (line) => EMPHASIS.inverse(line.replace(COLOUR_CODE, '')),
  },
};

/** For output that is not going to a terminal. */
export const UNSTYLED: Theme = Object.fromEntries(Object.keys(THEMES.mono).map((name) => [name, plain])) as Theme;
