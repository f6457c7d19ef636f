/** A program on a real pty, seen through a terminal emulator. Scripts use it too, so it does not import Vitest. */

import { spawn } from '@lydell/node-pty';
import xtermHeadless, { type Terminal as Emulator } from '@xterm/headless';

export interface TerminalOptions {
  command: string;
  args?: string[];
  /** The program's whole environment: nothing is inherited. `TERM` defaults to xterm-256color. */
  env: Record<string, string | undefined>;
  cwd?: string;
  columns?: number;
  rows?: number;
  /** Called as output arrives, before the emulator has it. */
  onOutput?(): void;
}

export type Expectation = string | RegExp | ((screen: string) => boolean);

export interface Terminal {
  pid: number;
  /** The emulator, for cell colours, modes and scrollback. */
  xterm: Emulator;
  /** The exit code, or 128 plus the signal's number, once all output is on the screen. */
  exited: Promise<number>;
  type(text: string): void;
  /** Sends keys by the names that the dashboard gives them: 'j', 'enter', 'ctrl+c', 'alt+b', 'shift+tab'. */
  press(...names: string[]): void;
  paste(text: string): void;
  resize(columns: number, rows: number): void;
  lines(): string[];
  screen(): string;
  /** Everything that the program has written. */
  raw(): string;
  /** Resolves with the first whole frame that matches. */
  waitFor(expected: Expectation, timeoutMs?: number): Promise<string>;
  waitForGone(expected: Expectation, timeoutMs?: number): Promise<string>;
  /** Closes the terminal, as closing its window does, and kills a program that outlives it by 5 s. */
  close(): Promise<number>;
}

const WAIT_MS = 20_000;
const KILL_AFTER_MS = 5000;
const ESCAPE_PAUSE_MS = 120;

const SEQUENCES: Record<string, string> = {
  enter: '\r',
  escape: '\x1b',
  tab: '\t',
  'shift+tab': '\x1b[Z',
  space: ' ',
  backspace: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageup: '\x1b[5~',
  pagedown: '\x1b[6~',
  'ctrl+right': '\x1b[1;5C',
  'ctrl+left': '\x1b[1;5D',
};

function sequenceOf(name: string): string {
  const known = SEQUENCES[name];
  if (known) return known;
  if (name.startsWith('alt+')) return `\x1b${sequenceOf(name.slice(4))}`;
  if (/^ctrl\+[a-z]$/.test(name)) return String.fromCharCode(name.charCodeAt(5) - 96);
  if ([...name].length === 1) return name;
  throw new Error(`No key is named "${name}". Use type() for text.`);
}

function matches(expected: Expectation, screen: string): boolean {
  if (typeof expected === 'function') return expected(screen);
  return typeof expected === 'string' ? screen.includes(expected) : screen.search(expected) !== -1;
}

export function openTerminal(options: TerminalOptions): Terminal {
  const { command, args = [], env, cwd, columns = 120, rows = 40, onOutput } = options;
  const xterm = new xtermHeadless.Terminal({ cols: columns, rows, allowProposedApi: true });
  const definedEnv = Object.fromEntries(Object.entries(env).filter(([, value]) => value !== undefined));
  const pty = spawn(command, args, { name: env.TERM ?? 'xterm-256color', cols: columns, rows, cwd, env: definedEnv });
  const waiters = new Set<() => void>();
  let output = '';
  let exitCode: number | undefined;

  function checkWaiters(): void {
    for (const check of waiters) check();
  }

  pty.onData((data) => {
    onOutput?.();
    output += data;
    xterm.write(data, checkWaiters);
  });
  // Answers to the program's queries, such as the cursor's position.
  xterm.onData((answer) => pty.write(answer));

  const exited = new Promise<number>((resolve) => {
    pty.onExit((exit) => {
      xterm.write('', () => {
        exitCode = exit.signal ? 128 + exit.signal : exit.exitCode;
        checkWaiters();
        resolve(exitCode);
      });
    });
  });

  function lines(): string[] {
    const buffer = xterm.buffer.active;
    const lineAt = (row: number): string =>
      buffer.getLine(buffer.baseY + row)?.translateToString(true, 0, xterm.cols) ?? '';
    return Array.from({ length: xterm.rows }, (_, row) => lineAt(row).trimEnd());
  }

  function screen(): string {
    return lines().join('\n');
  }

  function waitUntil(isMet: (screen: string) => boolean, goal: string, timeoutMs = WAIT_MS): Promise<string> {
    // Made here, so that its stack names the caller.
    const error = new Error();
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => giveUp(`${timeoutMs} ms passed`), timeoutMs);
      function stop(): void {
        clearTimeout(timer);
        waiters.delete(check);
      }
      function giveUp(reason: string): void {
        stop();
        error.message = `Waited for ${goal}, but ${reason}. The screen:\n${screen()}`;
        reject(error);
      }
      function check(): void {
        const shown = screen();
        if (!xterm.modes.synchronizedOutputMode && isMet(shown)) {
          stop();
          resolve(shown);
        } else if (exitCode !== undefined) giveUp(`the program exited with ${exitCode}`);
      }
      waiters.add(check);
      check();
    });
  }

  // Escape with a key right behind it is Alt with that key, so what follows an Escape is held back, as a hand would.
  let heldBack: Promise<void> | undefined;
  function send(data: string): void {
    const write = (): Promise<void> | undefined => {
      if (exitCode === undefined) pty.write(data);
      return data === SEQUENCES.escape ? new Promise((resolve) => setTimeout(resolve, ESCAPE_PAUSE_MS)) : undefined;
    };
    const pending = heldBack ? heldBack.then(write) : write();
    heldBack = pending;
    void pending?.then(() => {
      if (heldBack === pending) heldBack = undefined;
    });
  }

  return {
    pid: pty.pid,
    xterm,
    exited,
    lines,
    screen,
    raw: () => output,
    type: send,
    press: (...names) => names.map(sequenceOf).forEach(send),
    paste(text: string): void {
      const typed = text.replace(/\r?\n/g, '\r');
      send(xterm.modes.bracketedPasteMode ? `\x1b[200~${typed}\x1b[201~` : typed);
    },
    resize(newColumns: number, newRows: number): void {
      xterm.resize(newColumns, newRows);
      pty.resize(newColumns, newRows);
    },
    waitFor: (expected, timeoutMs) => waitUntil((shown) => matches(expected, shown), `${expected}`, timeoutMs),
    waitForGone: (expected, timeoutMs) =>
      waitUntil((shown) => !matches(expected, shown), `${expected} to go`, timeoutMs),
    async close(): Promise<number> {
      // node-pty's types omit `destroy`, which closes the pty's master side.
      if (exitCode === undefined) (pty as unknown as { destroy(): void }).destroy();
      const timer = setTimeout(() => pty.kill('SIGKILL'), KILL_AFTER_MS);
      return exited.finally(() => clearTimeout(timer));
    },
  };
}
