import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import type { Terminal } from '../../helpers/terminal.ts';
import { buildFixture, open, scratchFolder } from './fixture/build.ts';

const folder = scratchFolder();
let program: string;

beforeAll(async () => {
  program = await buildFixture(folder);
});

async function start(options = {}, ...args: string[]) {
  const terminal = open([program, ...args], options);
  await terminal.waitFor('keys:');
  return terminal;
}

/** Starts the program from a shell that has job control and some scrollback. */
async function startInShell() {
  const terminal = open(['-i'], { command: 'sh', env: { PS1: 'ready> ', HOME: folder } });
  terminal.type(`seq 100; sh -c 'echo pid $$; exec "${process.execPath}" "${program}"'\r`);
  await terminal.waitFor('keys:');
  return terminal;
}

async function expectRestored(terminal: Terminal) {
  await terminal.waitFor(/pid \d+.*ready>/s);
  const { buffer, modes } = terminal.xterm;
  expect(buffer.active.type).toBe('normal');
  expect(buffer.active.baseY).toBeGreaterThan(70);
  expect(modes).toMatchObject({ bracketedPasteMode: false, wraparoundMode: true, mouseTrackingMode: 'none' });
  expect(terminal.raw().lastIndexOf('\x1b[23;2t')).toBeGreaterThan(terminal.raw().lastIndexOf('\x1b]2;'));
  expect(terminal.raw().lastIndexOf('\x1b[?25h')).toBeGreaterThan(terminal.raw().lastIndexOf('\x1b[?25l'));
  terminal.type('echo $(stty -a | tr " " "\\n" | grep -Ex -- "-?(icanon|echo)") modes\r');
  await terminal.waitFor(/^icanon echo modes/m);
}

function borderColumns({ xterm }: Terminal, row: number) {
  const line = xterm.buffer.active.getLine(row);
  const columns = Array.from({ length: xterm.cols }, (_, column) => column);
  return columns.filter((column) => /[│╭╮╰╯]/.test(line.getCell(column).getChars()));
}

describe('drawing', () => {
  test('fills the screen under CI=true, and a key rewrites only the lines that changed', async () => {
    const terminal = await start({ env: { CI: 'true' } });
    await terminal.waitFor(() => terminal.raw().includes('fixture'));
    const before = terminal.raw().length;
    terminal.press('x');
    await terminal.waitFor('keys: x');
    expect(terminal.raw().slice(before)).toBe('\x1b[?2026h\x1b[30;1Hkeys: x\x1b[K\x1b[?2026l');
  });

  test('keeps borders in their columns around text that the terminal measures differently', async () => {
    const terminal = await start({}, '--world');
    for (let row = 1; row < 29; row++) expect(borderColumns(terminal, row), `row ${row}`).toEqual([0, 44, 45, 99]);
  });

  test('follows the size of the terminal', async () => {
    const terminal = await start();
    for (const [columns, rows] of [
      [60, 20],
      [200, 60],
    ]) {
      terminal.resize(columns, rows);
      await terminal.waitFor(`${columns}x${rows}`);
      expect(borderColumns(terminal, rows - 2).at(-1)).toBe(columns - 1);
      expect(terminal.lines().at(-1)).toBe('keys:');
    }
  });
});

describe('keys', () => {
  test.each([
    'G ? space enter tab shift+tab backspace delete',
    'up down left right pageup pagedown home end',
    'ctrl+a ctrl+j alt+b alt+enter alt+backspace ctrl+left escape x',
  ])('are named %s', async (names) => {
    const terminal = await start();
    terminal.press(...names.split(' '));
    expect(await terminal.waitFor(`keys: ${names}`)).toContain('row 0');
  });

  test('typed in one chunk come one by one', async () => {
    const terminal = await start();
    terminal.type('jjj日👍🏽\r\n\x17');
    expect(await terminal.waitFor(/keys: j j j 日 👍🏽 enter ctrl\+j ctrl\+w/)).toContain('row 3');
  });

  test('pasted come as one', async () => {
    const terminal = await start();
    terminal.paste('j\ny\nq');
    expect(await terminal.waitFor('keys: "j\\ny\\nq"')).toContain('row 0');
  });
});

describe('the terminal is restored', () => {
  test.each(['q', 'ctrl+c'])('after %s', async (key) => {
    const terminal = await startInShell();
    terminal.press(key);
    await expectRestored(terminal);
  });

  test.each(['SIGTERM', 'SIGINT', 'SIGQUIT', 'SIGHUP'])('after %s', async (signal) => {
    const terminal = await startInShell();
    process.kill(Number(/pid (\d+)/.exec(terminal.raw())[1]), signal);
    await expectRestored(terminal);
  });

  test.each([
    ['R', 'render'],
    ['T', 'handler'],
  ])('after %s breaks a %s, and the caller gets the error', async (key, place) => {
    const terminal = await startInShell();
    terminal.press(key);
    await terminal.waitFor(`failed: broken ${place}`);
    await expectRestored(terminal);
  });

  test('by Ctrl-Z, and taken again by fg at its new size', async () => {
    const terminal = await startInShell();
    terminal.press('ctrl+z');
    await expectRestored(terminal);
    terminal.resize(90, 28);
    terminal.type('fg\r');
    await terminal.waitFor('90x28');
    terminal.press('j');
    expect(await terminal.waitFor('keys: j')).toContain('row 1');
    expect(terminal.xterm.modes.mouseTrackingMode).toBe('vt200');
  });

  test.each(['done\r', '\x03'])('for a task that it is handed to, which %j ends', async (input) => {
    const terminal = await start();
    terminal.press('E');
    await terminal.waitFor('editing');
    expect(terminal.xterm.buffer.active.type).toBe('normal');
    expect(terminal.xterm.modes.mouseTrackingMode).toBe('none');
    terminal.type(input);
    await terminal.waitFor('keys: E');
    expect(terminal.xterm.modes.mouseTrackingMode).toBe('vt200');
    terminal.press('j');
    await terminal.waitFor('keys: E j');
    terminal.press('q');
    expect(await terminal.exited).toBe(0);
  });
});

test.each(['close', 'SIGTERM'])('the caller cleans up and the process ends by itself on %s', async (ending) => {
  const mark = join(folder, ending);
  const terminal = await start({ env: { CLEANED_UP: mark } });
  if (ending === 'SIGTERM') process.kill(terminal.pid, ending);
  expect(await (ending === 'close' ? terminal.close() : terminal.exited)).toBe(0);
  expect(existsSync(mark)).toBe(true);
});
