import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writePng } from './raster.ts';
import { inStudio, type Setting, type Studio } from './studio.ts';

interface Shot {
  name: string;
  /** The key of the pane to start from. */
  pane: string;
  /** What the screen shows once the right row is selected. */
  row?: RegExp;
  keys?: string[];
  text?: string;
}

const SIZES = [
  { columns: 80, rows: 24 },
  { columns: 160, rows: 45 },
];
const OPENING_MS = 60_000;
const DRAW_MS = 400;
const TELEGRAM = /─ [^─]*telegram:\d+/;
const SETTLED_WELCOME = /No engine.*None running/s;
/** The heading of the demo's longest answer. In the list, the task has its state beside it. */
const REDIRECTS_RUN = /Find out why redirects got slow +│/;
const APPROVAL = /y approve/;

const SHOTS: Shot[] = [
  { name: 'sessions', pane: '1', row: TELEGRAM },
  { name: 'transcript', pane: '1', row: TELEGRAM, keys: ['enter'] },
  { name: 'context', pane: '1', row: TELEGRAM, keys: ['c'] },
  { name: 'form-push', pane: '1', keys: ['p'], text: 'Remind me to tag 1.4 on Friday' },
  { name: 'form-spawn', pane: '1', keys: ['s'], text: 'Summarise this chat' },
  { name: 'question', pane: '1', keys: ['r'] },
  { name: 'search', pane: '1', keys: ['/'], text: 'expire' },
  { name: 'subagents', pane: '2', row: /length limit/ },
  { name: 'run', pane: '2', row: REDIRECTS_RUN, keys: ['enter'] },
  { name: 'approval', pane: '2', row: APPROVAL },
  { name: 'review', pane: '2', row: /A apply/, keys: ['v'] },
  { name: 'routines', pane: '3' },
  { name: 'form-routine', pane: '3', keys: ['n'], text: 'Check the disk' },
  { name: 'webhook', pane: '4', row: /r replay/ },
  { name: 'processes', pane: '5', row: /x stop/ },
  { name: 'needs-you', pane: '1', keys: ['!'] },
  { name: 'heartbeat', pane: '1', keys: ['h'] },
  { name: 'usage', pane: '1', keys: ['$'] },
  { name: 'palette', pane: '1', keys: [':'] },
  { name: 'help', pane: '1', keys: ['?'] },
];

async function shoot(studio: Studio, { pane, row, keys = [], text = '' }: Shot): Promise<string> {
  studio.press(pane);
  if (row) await studio.seek(row);
  studio.press(...keys);
  studio.type(text);
  await sleep(DRAW_MS);
  const svg = await studio.capture();
  studio.press('ctrl+u', 'escape', 'escape');
  await sleep(DRAW_MS);
  return svg;
}

async function renderSetting(folder: string, setting: Setting): Promise<void> {
  const images = new Map<string, string>();
  await inStudio(setting, async (studio) => {
    // The story's opening is over, and all that it leaves for the visitor is there.
    await studio.waitFor('5 need you', OPENING_MS);
    for (const shot of SHOTS) images.set(shot.name, await shoot(studio, shot));
  });
  images.set('empty-home', await inStudio({ ...setting, empty: true }, (studio) => studio.capture(SETTLED_WELCOME)));
  for (const [name, svg] of images) {
    await writePng(join(folder, `${name}-${setting.columns}x${setting.rows}-${setting.scheme}.png`), svg);
  }
}

export async function renderEveryScreen(folder: string): Promise<void> {
  for (const size of SIZES) {
    await Promise.all((['dark', 'light'] as const).map((scheme) => renderSetting(folder, { ...size, scheme })));
  }
}
