/**
 * The executable: it loads the program's chunks through the V8 code caches that the build made, which Node 20's
 * own loader cannot do. It writes nothing; under another Node a chunk is compiled as usual.
 */
import { openSync, readSync } from 'node:fs';
import { Script } from 'node:vm';
import { INDEX_LENGTH_BYTES, PACK_FILE, type PackIndex, THIS_NODE } from './chunk-format.ts';

type Main = typeof import('../main.ts');

/** Set by the build, once for each executable. */
declare const COMMAND_NAME: Parameters<Main['main']>[0]['name'];

// It stays open, so a server or a dashboard can still load its own chunks after an upgrade has replaced the file.
const pack = openSync(`${__dirname}/${PACK_FILE}`, 'r');
let buffer = Buffer.allocUnsafeSlow(64 * 1024);

/** The bytes last until the next read. */
function read(position: number, length: number): Buffer {
  if (length > buffer.length) buffer = Buffer.allocUnsafeSlow(length);
  return buffer.subarray(0, readSync(pack, buffer, 0, length, position));
}

const indexBytes = read(0, INDEX_LENGTH_BYTES).readUInt32LE();
const index: PackIndex = JSON.parse(read(INDEX_LENGTH_BYTES, indexBytes).toString());

function compile(name: string): Script {
  const [start, cacheBytes, sourceBytes] = index.chunks[name] as PackIndex['chunks'][string];
  const bytes = read(INDEX_LENGTH_BYTES + indexBytes + start, cacheBytes + sourceBytes);
  const cachedData = index.node === THIS_NODE ? bytes.subarray(0, cacheBytes) : undefined;
  return new Script(bytes.toString('utf8', cacheBytes), { filename: name, cachedData });
}

const importMeta = {
  get url(): string {
    return require('node:url').pathToFileURL(__filename).href;
  },
};
const modules = new Map<string, { exports: unknown }>();

function load(specifier: string): unknown {
  if (!specifier.startsWith('./')) return require(specifier);
  const loaded = modules.get(specifier);
  if (loaded) return loaded.exports;

  const chunk = { exports: {} };
  modules.set(specifier, chunk);
  compile(specifier.slice(2)).runInThisContext()(chunk, load, importMeta);
  return chunk.exports;
}

const { main } = load('./main.js') as Main;
void main({ name: COMMAND_NAME, args: process.argv.slice(2), program: `${__dirname}/arka.js` });
