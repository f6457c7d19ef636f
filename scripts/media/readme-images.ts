import { setTimeout as sleep } from 'node:timers/promises';
import { type Frame, writeGif, writePng } from './raster.ts';
import { inStudio, REDIRECTS_RUN, type Studio } from './studio.ts';

const FRAME_MS = 160;
const LAST_FRAME_MS = 2000;
const TYPING_MS = 70;

/** A sub-agent near the end of its answer, with the rest of the story around it. */
export async function takeScreenshot(path: string): Promise<void> {
  const svg = await inStudio({ columns: 140, rows: 42, scheme: 'dark' }, async (studio) => {
    await studio.waitFor('Find out why');
    studio.press('2');
    await studio.seek(REDIRECTS_RUN);
    await studio.waitFor('Later:');
    return studio.capture('I changed nothing.');
  });
  await writePng(path, svg, 2);
}

async function tour(studio: Studio): Promise<void> {
  const linger = async (expected: string, ms: number): Promise<void> => {
    await studio.waitFor(expected);
    await sleep(ms);
  };
  await studio.waitFor(/[…●] .*telegram:\d+/);
  studio.press('g');
  await linger('free again', 1000);
  studio.press('2');
  await studio.waitFor('Find out why');
  await studio.seek(REDIRECTS_RUN);
  await linger('in 1.4.0.', 1500);
  studio.press('!');
  await linger('mock.timers', 2800);
  studio.press('y');
  await sleep(900);
  studio.press('4');
  await sleep(2200);
  studio.press('2', 's');
  await sleep(400);
  for (const char of 'Where do links expire?') {
    studio.type(char);
    await sleep(TYPING_MS);
  }
  await sleep(400);
  studio.press('enter');
  await linger('scripted model', 1200);
}

export async function record(path: string): Promise<void> {
  const frames = await inStudio({ columns: 120, rows: 34, scheme: 'dark' }, async (studio) => {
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
