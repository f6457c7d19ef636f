import { setTimeout as sleep } from 'node:timers/promises';
import { type Frame, writeGif, writePng } from './raster.ts';
import { inStudio, type Studio } from './studio.ts';

const FRAME_MS = 250;
const LAST_FRAME_MS = 3500;
const READING_MS = 1400;
const TYPING_MS = 70;

/** A sub-agent that asks before an edit, with the rest of the story around it. */
export async function takeScreenshot(path: string): Promise<void> {
  const svg = await inStudio({ columns: 146, rows: 42, scheme: 'dark' }, async (studio) => {
    studio.press('2');
    await studio.waitFor('approve?');
    await studio.seek(/y approve/);
    return studio.capture(/\+\d+ −\d+ │[\s\S]*✗ failed/);
  });
  await writePng(path, svg, 2);
}

/** Does what the demo's guide says, at a pace that can be read. */
async function tour(studio: Studio): Promise<void> {
  const obey = async (tip: string, key: string, ms = READING_MS): Promise<void> => {
    await studio.waitFor(tip);
    await sleep(ms);
    studio.press(key);
  };
  await obey('Press 2', '2', 2500);
  await obey('Press y', 'y', 2500);
  await obey('Press !', '!', 2500);
  await obey('Press v', 'v');
  await obey('Press A', 'A', 3000);
  await obey('Press 1', '1');
  await obey('to pause', 'space');
  await obey('Press R', 'R');
  for (const char of 'Sorry, Ann! /sale works again.') {
    studio.type(char);
    await sleep(TYPING_MS);
  }
  await obey('press Enter', 'enter', 400);
  await obey('Press 3', '3', 2200);
  await obey('Press 1', '1', 2200);
  await obey('Press $', '$', 2200);
  await studio.waitFor('Cost by day');
}

export async function record(path: string): Promise<void> {
  const frames = await inStudio({ columns: 110, rows: 30, scheme: 'dark' }, async (studio) => {
    const filmed: Frame[] = [];
    let isOver = false;
    const film = async (): Promise<void> => {
      while (!isOver) {
        const [svg] = await Promise.all([studio.capture(), sleep(FRAME_MS)]);
        const last = filmed.at(-1);
        if (last?.svg === svg) last.ms += FRAME_MS;
        else filmed.push({ svg, ms: FRAME_MS });
      }
    };
    await Promise.all([film(), tour(studio).finally(() => (isOver = true))]);
    return [...filmed, { svg: await studio.capture(), ms: LAST_FRAME_MS }];
  });
  await writeGif(path, frames);
}
