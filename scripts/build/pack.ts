import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { IMPORT_META, INDEX_LENGTH_BYTES, type PackIndex, THIS_NODE } from '../../src/bin/chunk-format.ts';

/** Compiles every function of a script, without running any, and returns the bytecode. */
function createCodeCache(filename: string, source: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = new Script(source, { filename });
  // A cache records V8's flags, and is rejected under any others.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}

/** Puts CommonJS chunks and their code caches in one file, which loads faster than two files for each. */
export function packChunks(chunks: { name: string; source: string }[]): Buffer {
  const index: PackIndex = { node: THIS_NODE, chunks: {} };
  let start = 0;
  const contents = chunks.flatMap(({ name, source }) => {
    const wrapped = `(function(module,require,${IMPORT_META}){${source}\n})`;
    const [cache, bytes] = [createCodeCache(name, wrapped), Buffer.from(wrapped)];
    index.chunks[name] = [start, cache.length, bytes.length];
    start += cache.length + bytes.length;
    return [cache, bytes];
  });
  const json = Buffer.from(JSON.stringify(index));
  const length = Buffer.alloc(INDEX_LENGTH_BYTES);
  length.writeUInt32LE(json.length);
  return Buffer.concat([length, json, ...contents]);
}
