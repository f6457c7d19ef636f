/** Renders the built program: the README's images into assets/, or with `--all DIR` every screen into DIR. */
import { mkdirSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { record, takeScreenshot } from './media/readme-images.ts';
import { renderEveryScreen } from './media/review-images.ts';

const { all } = parseArgs({ options: { all: { type: 'string' } } }).values;
mkdirSync(all ?? 'assets', { recursive: true });
if (all) await renderEveryScreen(all);
else {
  await takeScreenshot('assets/dashboard.png');
  await record('assets/demo.gif');
}
