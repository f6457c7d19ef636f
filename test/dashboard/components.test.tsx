import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { render as renderWithInk } from 'ink';
import { render } from 'ink-testing-library';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Dashboard } from '../../components/dashboard.tsx';
import { ScreenProvider } from '../../hooks/use-screen.ts';
import { handleKey } from '../../src/dashboard/actions/handle-key.ts';
import { BINDINGS, PARTS } from '../../src/dashboard/parts.ts';
import { Store } from '../../src/dashboard/store/store.ts';
import { SGR_CODE } from '../../src/dashboard/text/sgr.ts';
import { textWidth } from '../../src/dashboard/text/width.ts';
import { storeChat, storeRun, stubScreen } from '../helpers/dashboard.ts';
import { type Home, makeHome } from '../helpers/home.ts';

const plain = (frame = '') => frame.replace(SGR_CODE, '');
const newStore = (home: Home) => new Store(home.context(), { readOnly: false, ascii: false, demo: false }, PARTS);

function tree(store: Store, columns: number, rows: number, quit = () => {}) {
  return (
    <ScreenProvider value={stubScreen(columns, rows, quit)}>
      <Dashboard store={store} />
    </ScreenProvider>
  );
}

function mount(home: Home, rows = 30) {
  const [store, quit] = [newStore(home), vi.fn()];
  const { lastFrame, stdin, unmount } = render(tree(store, 100, rows, quit));
  onTestFinished(async () => {
    unmount();
    await store.close();
  });
  const frame = () => plain(lastFrame());
  return { frame, quit, type: (text: string) => stdin.write(text), shows: () => expect.poll(frame) };
}

test('each empty pane says which key fills it, and the detail says what it is for', async () => {
  const { frame, type, shows } = mount(makeHome());
  for (const text of [
    'No chats yet. n starts one.',
    'No sub-agents. s spawns one.',
    'Not listening. 4 then S starts it.',
  ]) {
    expect(frame()).toContain(text);
  }
  await shows().toContain('No engine is set up');
  type('3');
  await shows().toMatch(/on a[\s\S]*schedule[\s\S]*No routines\. n adds one\./);
});

test('opens on the newest chat, and the footer holds only the keys that work now', async () => {
  const home = makeHome();
  storeChat(home, 'old', ['earlier'], 100);
  storeChat(home, 'new', ['A question', '# Plan\n\n1. `npm test`\n2. ship']);
  storeRun(home, 'aaaaaaaaaa');
  const { frame, type, shows, quit } = mount(home);
  expect(frame()).toMatch(/▸ +cli:new.*\n.*cli:old/);
  expect(frame()).toMatch(/│ {3}Plan .*\n.*\n.*│ {3}1\. npm test/);
  expect(frame()).not.toContain('undo');
  type('2');
  await shows().toMatch(/\n r resume (?!.*stop).* s spawn.*$/);
  type('x');
  await shows().toContain('This sub-agent is not running.');
  type('q');
  await expect.poll(() => quit).toHaveBeenCalledOnce();
});

test('draws only the visible rows, and keeps the selection in view', async () => {
  const home = makeHome();
  for (let index = 0; index < 50; index++) storeChat(home, `chat${index}`, ['x'], index);
  const { frame, type, shows } = mount(home, 24);
  expect(frame()).not.toContain('cli:chat49');
  type('G');
  await shows().toMatch(/▸ +cli:chat49/);
  expect(frame()).not.toContain('cli:chat0 ');
});

test('the command list finds an action by its words, shows its key and command, and runs it in its pane', async () => {
  const { type, shows } = mount(makeHome());
  type(':add routine');
  await shows().toMatch(/▸ n +Add a routine +arka routines add/);
  type('\r');
  await shows().toContain('New routine');
});

test('help lists every action', async () => {
  const { type, shows, frame } = mount(makeHome(), 200);
  type('?');
  await shows().toContain('In a text field');
  for (const { help } of BINDINGS) expect(frame()).toContain(help);
});

test('any keys at any size give a frame that fits', async () => {
  const home = makeHome();
  home.copyPythonHome();
  storeChat(home, 'wide', ['日本語 ✅ 👨‍👩‍👧‍👦\t'.repeat(40), `| a | b |\n|-|-|\n| 1 | 2 |\n\n> - ${'w'.repeat(500)}`]);
  // Left out: the keys that would start a server, stop a process that is not the test's, or use the clipboard.
  const names = [...BINDINGS.flatMap(({ keys }) => keys), 'backspace', 'ctrl+j', '日'].filter(
    (name) => !['S', 'x', 'Y', ':'].includes(name),
  );
  const key = fc.oneof(
    {
      weight: 20,
      arbitrary: fc.constantFrom(...names).map((name) => ({ name, text: name.length === 1 ? name : undefined })),
    },
    {
      weight: 1,
      arbitrary: fc.string({ unit: 'binary', maxLength: 300, size: 'max' }).map((text) => ({ name: 'paste', text })),
    },
  );
  const size = fc.tuple(fc.integer({ min: 24, max: 250 }), fc.integer({ min: 7, max: 70 }));
  const property = fc.asyncProperty(
    size,
    fc.array(key, { minLength: 25, maxLength: 25 }),
    async ([columns, rows], keys) => {
      const store = newStore(home);
      let frame = '';
      const stdout = Object.assign(new PassThrough(), { columns, rows, write: (text: string) => !!(frame = text) });
      const stdin = Object.assign(new PassThrough(), { isTTY: true, setRawMode() {}, ref() {}, unref() {} });
      const ink = renderWithInk(tree(store, columns, rows), { stdout, stdin, debug: true, patchConsole: false });
      try {
        for (const each of [...keys, { name: 'escape' }, { name: 'escape' }, { name: ':' }]) {
          handleKey(store, each);
          ink.rerender(tree(store, columns, rows));
          const lines = plain(frame).split('\n');
          expect(lines).toHaveLength(rows);
          for (const line of lines.slice(1, -1)) expect(line).toMatch(/^[│╭╰─].*[│╮╯─]$/s);
          expect(Math.max(...lines.map(textWidth))).toBeLessThanOrEqual(columns);
        }
      } finally {
        ink.unmount();
        // Random keys submit forms that are refused.
        await store.close().catch(() => {});
      }
    },
  );
  await fc.assert(property, { seed: 20_270_102, numRuns: 25 });
});

test('a scene prepared between keys is the one that the key would have made, whatever comes first', () => {
  const home = makeHome();
  for (let chat = 0; chat < 12; chat++)
    storeChat(home, `chat${chat}`, ['Hello', `Line ${chat}\n`.repeat(30)], 4000 * (chat + 1));
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const keys = fc.array(fc.constantFrom('j', 'j', 'j', 'k', 'K', 'z', 'G', '2', '1', 'T', 'right', 'escape'), {
    maxLength: 30,
    size: 'max',
  });
  const drawn = ({ scene: { panes, detail, footer } }: Store) => [panes.map(({ text }) => text), detail.lines, footer];
  fc.assert(
    fc.property(keys, (names) => {
      const [eager, lazy] = [0, 1].map(
        () => new Store(home.context(), { readOnly: true, ascii: false, demo: false }, PARTS),
      );
      for (const store of [eager, lazy])
        store.screen = { columns: 80, rows: 12, quit() {}, writeRaw() {}, handOver() {} };
      for (const name of names) {
        for (const store of [eager, lazy]) handleKey(store, { name });
        expect(drawn(eager)).toEqual(drawn(lazy));
        eager.shown(eager.scene);
        vi.advanceTimersByTime(10);
      }
    }),
    { seed: 1, numRuns: 40 },
  );
});
