import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Expectation, openTerminal, type Terminal } from '../../test/helpers/terminal.ts';
import { SCHEMES, type SchemeName } from './colours.ts';
import { screenSvg } from './screen-svg.ts';

export interface Setting {
  columns: number;
  rows: number;
  scheme: SchemeName;
  /** An empty home in place of the demo. */
  empty?: boolean;
}

export interface Studio extends Terminal {
  /** The first whole frame that matches, as SVG. */
  capture(expected?: Expectation): Promise<string>;
  /** Moves down the focused list until the screen matches. */
  seek(expected: RegExp): Promise<void>;
}

const DIST = resolve(process.env.ARKA_DIST ?? 'dist');
/** Screens show Arka's folders, so they go where the path says nothing of this machine. */
const NEUTRAL_FOLDER = '/tmp';
const MOST_ROWS = 20;
const KEY_MS = 200;

function studioOf(terminal: Terminal, scheme: SchemeName): Studio {
  // A worker is listed by its path for the moment before it names itself.
  const showsPaths = (screen: string): boolean => [DIST, process.execPath].some((path) => screen.includes(path));
  return {
    ...terminal,
    async capture(expected = ''): Promise<string> {
      await terminal.waitFor(expected);
      await terminal.waitForGone(showsPaths);
      return screenSvg(terminal.xterm, SCHEMES[scheme]);
    },
    async seek(expected): Promise<void> {
      for (let row = 0; row < MOST_ROWS; row++) {
        await sleep(KEY_MS);
        if (expected.test(terminal.screen())) return;
        terminal.press(row === 0 ? 'g' : 'j');
      }
      await terminal.waitFor(expected, KEY_MS);
    },
  };
}

/** Opens the built dashboard on a pty, in the theme that suits the scheme, for as long as `use` takes. */
export async function inStudio<Result>(setting: Setting, use: (studio: Studio) => Promise<Result>): Promise<Result> {
  const { columns, rows, scheme, empty } = setting;
  const home = mkdtempSync(join(NEUTRAL_FOLDER, 'home-'));
  // Outside the demo the dashboard lists the whole machine's Arka processes, so an empty home gets a `ps` that sees none.
  if (empty) writeFileSync(join(home, 'ps'), '#!/bin/sh\n', { mode: 0o755 });
  const env = { HOME: home, TMPDIR: NEUTRAL_FOLDER, LANG: 'C.UTF-8', TZ: 'UTC', OLLAMA_HOST: '127.0.0.1:0' };
  const terminal = openTerminal({
    command: process.execPath,
    args: [join(DIST, 'arka.js'), 'tui', ...(empty ? [] : ['--demo'])],
    env: { ...env, PATH: empty ? home : process.env.PATH },
    cwd: home,
    columns,
    rows,
  });
  try {
    await terminal.waitFor('Sessions');
    terminal.type(scheme === 'dark' ? 'T' : 'TT');
    const notice = new RegExp(`theme.*${scheme}`, 'i');
    await terminal.waitFor(notice);
    terminal.press('1');
    await terminal.waitForGone(notice);
    return await use(studioOf(terminal, scheme));
  } finally {
    await terminal.close();
    rmSync(home, { recursive: true, force: true });
  }
}
