import { createRequire } from 'node:module';
import { renderAsync } from '@resvg/resvg-js';
import sharp from 'sharp';

export interface Frame {
  svg: string;
  ms: number;
}

const { resolve } = createRequire(import.meta.url);
/** The last has the symbols that the others lack. */
const FONTS = ['SansMono', 'SansMono-Bold', 'SansMono-Oblique', 'SansMono-BoldOblique', 'Sans'];
const fontFiles = FONTS.map((name) => resolve(`dejavu-fonts-ttf/ttf/DejaVu${name}.ttf`));

async function rasterise(svg: string, zoom = 1): Promise<Buffer> {
  const image = await renderAsync(svg, {
    font: { fontFiles, loadSystemFonts: false },
    fitTo: { mode: 'zoom', value: zoom },
  });
  return image.asPng();
}

function report(path: string, { size }: { size: number }): void {
  console.log(`${path}  ${Math.round(size / 1024)} KB`);
}

export async function writePng(path: string, svg: string, zoom?: number): Promise<void> {
  const image = sharp(await rasterise(svg, zoom));
  report(path, await image.png({ palette: true, dither: 0, effort: 4 }).toFile(path));
}

export async function writeGif(path: string, frames: Frame[]): Promise<void> {
  const images = await Promise.all(frames.map(({ svg }) => rasterise(svg)));
  const animation = sharp(images, { join: { animated: true }, limitInputPixels: false });
  // Without dithering, what stands still is the same in each frame, and is stored once.
  const options = { delay: frames.map(({ ms }) => ms), dither: 0, effort: 4, interFrameMaxError: 4 };
  report(path, await animation.gif(options).toFile(path));
}
