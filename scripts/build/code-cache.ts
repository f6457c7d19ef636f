import { setFlagsFromString } from 'node:v8';
import { Script } from 'node:vm';
import { wrapChunk } from '../../src/bin/chunk-format.ts';

/** Compiles every function of a chunk, without running any, and returns the bytecode. */
export function createCodeCache(filename: string, source: string): Buffer {
  setFlagsFromString('--no-lazy');
  const script = new Script(wrapChunk(source), { filename });
  // A cache records V8's flags, and is rejected under any others.
  setFlagsFromString('--lazy');
  return script.createCachedData();
}
