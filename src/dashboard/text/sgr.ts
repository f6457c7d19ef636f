export const ESC = '\x1b';
/** An SGR code sets colour or style. It is captured, so `split` puts text at even indexes and codes at odd ones. */
export const SGR_CODE = new RegExp(`(${ESC}\\[[\\d;]*m)`, 'g');

/** One attribute of a code: a number, or an indexed or RGB colour with its arguments. */
const ATTRIBUTE = /[34]8;(?:5;\d+|2;\d+;\d+;\d+)|\d+/g;

/** The attribute that turns this one off. */
function closerOf(attribute: number): number {
  if (attribute === 1) return 22;
  if (attribute < 10) return attribute + 20;
  if (attribute < 30) return attribute;
  return attribute < 40 || (attribute >= 90 && attribute < 100) ? 39 : 49;
}

/** Follows which styles are on, so that a line break can close them and the next line can open them again. */
export class OpenStyles {
  /** Each open attribute, with the attribute that ends it. */
  readonly #open = new Map<string, number>();

  apply(code: string): void {
    for (const attribute of code.match(ATTRIBUTE) ?? ['0']) {
      const number = Number.parseInt(attribute, 10);
      const closer = closerOf(number);
      // Bold and dim are ended by the same code, but can both be on.
      const replaces = number !== 1 && number !== 2;
      for (const [open, openCloser] of this.#open) {
        if (number === 0 || (replaces && openCloser === closer)) this.#open.delete(open);
      }
      if (number !== 0 && number !== closer) this.#open.set(attribute, closer);
    }
  }

  opening(): string {
    return [...this.#open.keys()].map((attribute) => `${ESC}[${attribute}m`).join('');
  }

  closing(): string {
    return [...this.#open.values()].map((closer) => `${ESC}[${closer}m`).join('');
  }
}
