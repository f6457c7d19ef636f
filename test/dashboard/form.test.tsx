import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { expect, onTestFinished, test, vi } from 'vitest';
import { Dashboard } from '../../components/dashboard.tsx';
import { ScreenProvider } from '../../hooks/use-screen.ts';
import { openForm } from '../../src/dashboard/actions/dialogs.ts';
import { togglePage } from '../../src/dashboard/actions/navigation.ts';
import { choiceField, lineField, switchField, textField } from '../../src/dashboard/input/form.ts';
import { plainPage } from '../../src/dashboard/pages/page.ts';
import { PARTS } from '../../src/dashboard/parts.ts';
import { Store } from '../../src/dashboard/store/store.ts';
import { storeChat, stubScreen } from '../helpers/dashboard.ts';
import { makeHome } from '../helpers/home.ts';

const OPTIONS = { readOnly: false, ascii: false, demo: false };

function mount(rows: number, parts = PARTS) {
  const store = new Store(makeHome().context(), OPTIONS, parts);
  const { lastFrame, stdin, unmount } = render(
    <ScreenProvider value={stubScreen(100, rows)}>
      <Dashboard store={store} />
    </ScreenProvider>,
  );
  onTestFinished(async () => {
    unmount();
    await store.close();
  });
  return {
    store,
    type: (text) => stdin.write(text),
    shows: () => expect.poll(() => stripVTControlCharacters(lastFrame())),
  };
}

test.each([24, 7])('a form of texts, a choice and a switch gives their values by name, in %i rows', async (rows) => {
  const { store, type, shows } = mount(rows);
  const submit = vi.fn(async () => 'Done');
  const fields = {
    task: textField('', 'Task'),
    absent: undefined,
    folder: { ...lineField('', 'Folder'), optional: true },
    agent: choiceField(
      'Agent',
      ['one', 'two', 'three'].map((label, value) => ({ label, value })),
    ),
    isolate: switchField('Isolate', 'in a copy'),
  };
  openForm(store, { name: 'test', title: 'Test', verb: 'go', fields, submit });
  type('Fix it\t\t\x1b[D');
  await shows().toMatch(/Agent {3}› ○ one {2}○ two {2}● three[\s\S]*←→ choose/);
  type('\t ');
  await shows().toMatch(/Isolate › \[x\] in a copy[\s\S]*space on\/off/);
  type('\t\r');
  await shows().toContain('Done');
  expect(submit).toHaveBeenCalledWith({ task: 'Fix it', folder: '', agent: 2, isolate: true });
});

test("a full page's own key wins while it is open, and is in its footer", async () => {
  const page = {
    id: 'mine',
    title: 'Mine',
    covers: true,
    detail: { read: () => 'read', page: (_, { width }, source) => plainPage('Mine', width, [`Was ${source}`]) },
  };
  const binding = {
    id: 'poke',
    page: 'mine',
    scope: 'Mine',
    keys: ['s'],
    help: 'Poke',
    label: 'poke',
    run: (store) => store.tell('Poked'),
  };
  const { store, type, shows } = mount(24, {
    ...PARTS,
    pages: [...PARTS.pages, page],
    bindings: [...PARTS.bindings, binding],
  });
  togglePage(store, 'mine');
  await shows().toMatch(/Was read[\s\S]*s poke {2}esc back/);
  type('s');
  await shows().toContain('Poked');
  togglePage(store, 'mine');
  type('s');
  await shows().toContain('Spawn a sub-agent');
});

test('working out a scene reads nothing and marks nothing', async () => {
  const home = makeHome();
  storeChat(home, 'new', ['hello'], -60);
  const [pane, ...others] = PARTS.panes;
  const read = vi.fn(pane.detail.read);
  const store = new Store(home.context(), OPTIONS, {
    ...PARTS,
    panes: [{ ...pane, detail: { ...pane.detail, read } }, ...others],
  });
  onTestFinished(() => store.close());
  read.mockClear();
  store.screen = { columns: 100, rows: 24 };
  expect(store.scene.detail.viewport.lines).toContain('  hello');
  expect(store.scene).toBe(store.scene);
  expect([read.mock.calls, store.saved.marks.read]).toEqual([[], {}]);
  store.shown(store.scene);
  expect(Object.keys(store.saved.marks.read)).toHaveLength(1);
});
