import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Metafile } from 'esbuild';

const PACKAGE_FOLDER = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice)/i;
const RULE = '-'.repeat(80);

/** The licence of every package that has code in the bundle. */
export function thirdPartyNotices(metafile: Metafile): string {
  const inputs = Object.values(metafile.outputs).flatMap((output) => Object.keys(output.inputs));
  const folders = new Set(inputs.flatMap((input) => PACKAGE_FOLDER.exec(input)?.[0] ?? []));
  const notices = new Set([...folders].map(notice).sort());
  return `${['Arka bundles the following packages.', ...notices].join(`\n\n${RULE}\n\n`)}\n`;
}

function notice(folder: string): string {
  const { name, version, license, author, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((file) => file.isFile() && LICENCE_FILE.test(file.name))
    .map((file) => readFileSync(join(folder, file.name), 'utf8').trim());
  if (texts.length === 0) {
    const credits = [author?.name ?? author, repository?.url ?? repository].filter(Boolean).join(', ');
    texts.push(`The package holds no licence file. Its manifest names: ${credits}`, standardText(license));
  }
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}

function standardText(licence: string): string {
  const file = new URL(`licences/${licence}.txt`, import.meta.url);
  if (!existsSync(file)) throw new Error(`Add the text of the ${licence} licence to scripts/build/licences`);
  return readFileSync(file, 'utf8').trim();
}
