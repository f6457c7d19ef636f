/**
 * The executable: it loads the program's chunks through the V8 code caches that the build made, which Node 20's
 * own loader cannot do. It writes nothing; without a matching cache a chunk is compiled as usual.
 */
import { readFileSync } from 'node:fs';
import { Script } from 'node:vm';
import { CACHE_SUFFIX, CHUNK_FOLDER, wrapChunk } from './chunk-format.ts';

type Main = typeof import('../main.ts');

/** Set by the build, once for each executable. */
declare const COMMAND_NAME: Parameters<Main['main']>[0]['name'];

const modules = new Map<string, { exports: unknown }>();

function readCache(filename: string): Buffer | undefined {
  try {
    return readFileSync(filename + CACHE_SUFFIX);
  } catch {
    return undefined;
  }
}

function load(specifier: string): unknown {
  if (!specifier.startsWith('./')) return require(specifier);
  const loaded = modules.get(specifier);
  if (loaded) return loaded.exports;

  const chunk = { exports: {} };
  modules.set(specifier, chunk);
  const filename = `${__dirname}/${CHUNK_FOLDER}/${specifier.slice(2)}`;
  const importMeta = {
    get url(): string {
      return require('node:url').pathToFileURL(filename).href;
    },
  };
  const script = new Script(wrapChunk(readFileSync(filename, 'utf8')), { filename, cachedData: readCache(filename) });
  script.runInThisContext()(chunk, load, importMeta);
  return chunk.exports;
}

const { main } = load('./main.js') as Main;
void main({ name: COMMAND_NAME, args: process.argv.slice(2), program: `${__dirname}/arka.js` });
