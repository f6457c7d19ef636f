export interface Scheme {
  background: string;
  foreground: string;
  border: string;
}

export const SCHEMES = {
  dark: { background: '#14171c', foreground: '#d8dee6', border: '#343a44' },
  light: { background: '#ffffff', foreground: '#1f2328', border: '#d0d7de' },
} satisfies Record<string, Scheme>;

export type SchemeName = keyof typeof SCHEMES;

const BASIC =
  '000000 cd3131 0dbc79 b5a000 2472c8 bc3fbc 11a8cd e5e5e5 666666 f14c4c 23d18b f5f543 3b8eea d670d6 29b8db ffffff';

export function hexColour(rgb: number): string {
  return `#${rgb.toString(16).padStart(6, '0')}`;
}

/** xterm's 256 colours: 16 named ones, a cube of 6 levels, and 24 greys. */
export function paletteColour(index: number): string {
  if (index < 16) return `#${BASIC.split(' ')[index]}`;
  if (index >= 232) return hexColour((8 + (index - 232) * 10) * 0x010101);
  const level = (step: number): number => {
    const digit = Math.floor((index - 16) / step) % 6;
    return digit && 55 + digit * 40;
  };
  return hexColour((level(36) << 16) | (level(6) << 8) | level(1));
}
