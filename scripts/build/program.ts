import { chmodSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { build, type Metafile, type Plugin, transform } from 'esbuild';
import { IMPORT_META, PACK_FILE } from '../../src/bin/chunk-format.ts';
import { thirdPartyNotices } from './notices.ts';
import { packChunks } from './pack.ts';
import { withSharedShapes } from './shared-shapes.ts';
import { synchronousYoga } from './yoga.ts';

export interface Program {
  /** The module that exports `main`. */
  entry: string;
  commands: string[];
  folder: string;
  plugins?: Plugin[];
}

const OUTPUT = { platform: 'node', target: 'node20.19', minify: true, legalComments: 'none' } as const;
const EXPORT_BY_NAME = 'module.exports=module.exports.default;';

/**
 * Writes one executable for each command, and the pack of chunks that they share.
 * esbuild splits only ES modules, and Node starts CommonJS faster, so chunks are split first and converted after.
 */
export async function buildProgram({ entry, commands, folder, plugins = [] }: Program): Promise<void> {
  const { outputFiles, metafile } = await build({
    ...OUTPUT,
    entryPoints: { main: entry },
    outdir: folder,
    bundle: true,
    splitting: true,
    format: 'esm',
    jsx: 'automatic',
    write: false,
    metafile: true,
    // `DEV` would make Ink look for React's developer tools, with a top-level await.
    define: { 'process.env.NODE_ENV': '"production"', 'process.env.DEV': '"false"', 'import.meta': IMPORT_META },
    // Drops the dead branches that hold one, and refuses a live one by file and line.
    supported: { 'top-level-await': false },
    alias: { 'object-hash': './scripts/build/stand-ins/object-hash.ts' },
    inject: ['scripts/build/stand-ins/segmenter.ts'],
    plugins: [...plugins, synchronousYoga],
  });
  const packageChunks = commonJsPackageChunks(metafile);
  const chunks = await Promise.all(
    outputFiles.map(async ({ path, text }) => {
      const name = basename(path);
      return { name, source: (await toCommonJs(text)) + (packageChunks.includes(name) ? EXPORT_BY_NAME : '') };
    }),
  );

  const pack = join(folder, PACK_FILE);
  mkdirSync(folder, { recursive: true });
  // Replaced, not rewritten: a program that is running still reads the old file.
  writeFileSync(`${pack}.new`, packChunks(chunks));
  renameSync(`${pack}.new`, pack);
  writeFileSync(join(folder, 'package.json'), '{ "type": "commonjs" }\n');
  writeFileSync(join(folder, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(metafile));
  await Promise.all(commands.map((command) => writeExecutable(command, folder)));
}

/** esbuild gives `import()` of a CommonJS package only a default export, where Node and the types also give names. */
function commonJsPackageChunks({ inputs, outputs }: Metafile): string[] {
  return Object.entries(outputs)
    .filter(([, { entryPoint }]) => entryPoint && inputs[entryPoint]?.format === 'cjs')
    .map(([path]) => basename(path));
}

/**
 * Turns a chunk's closing `export { local as name }` into one object of getters. esbuild's own conversion puts five
 * helpers in every chunk and two getters before every name, which a command that loads fifty chunks can feel.
 */
function withPlainExports(source: string): string {
  return source.replace(/export\{([^{}]*)\};\s*$/, (_, list: string) => {
    const pairs = list.split(',').map((each) => each.split(' as '));
    const getters = pairs.map(([local, name = local]) => `get ${name}(){return ${local}}`);
    return `module.exports={__esModule:true,${getters}};`;
  });
}

async function toCommonJs(source: string): Promise<string> {
  const { code } = await transform(withPlainExports(source), {
    ...OUTPUT,
    // For Node, esbuild would append a list of exports that only Node's own loader reads.
    platform: 'neutral',
    logLevel: 'error',
    format: 'cjs',
    supported: { 'dynamic-import': false },
    banner: '"use strict";',
    // Node prints the whole source line of an uncaught error.
    lineLimit: 200,
  });
  return withSharedShapes(code);
}

async function writeExecutable(command: string, folder: string): Promise<void> {
  const outfile = join(folder, `${command}.js`);
  await build({
    ...OUTPUT,
    entryPoints: ['src/bin/launch.ts'],
    outfile,
    bundle: true,
    format: 'cjs',
    banner: { js: '#!/usr/bin/env node' },
    define: { COMMAND_NAME: JSON.stringify(command) },
  });
  chmodSync(outfile, 0o755);
}
