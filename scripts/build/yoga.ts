import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Plugin } from 'esbuild';

const SOURCE_FOLDER = dirname(createRequire(import.meta.url).resolve('yoga-layout'));
const LOADER = '../binaries/yoga-wasm-base64-esm.js';

function entryModule(): string {
  const wasm = /;base64,([\w+/=]{1000,})/.exec(readFileSync(join(SOURCE_FOLDER, LOADER), 'utf8'))?.[1];
  if (!wasm) throw new Error(`yoga-layout no longer keeps its WebAssembly in ${LOADER}: update scripts/build/yoga.ts`);
  return `
    import loadYoga from '${LOADER}';
    import wrapAssembly from './wrapAssembly.js';
    const assembly = {
      instantiateWasm(imports, receive) {
        const instance = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from('${wasm}', 'base64')), imports);
        receive(instance);
        return instance.exports;
      },
    };
    loadYoga(assembly);
    export default wrapAssembly(assembly);
    export * from './generated/YGEnums.js';`;
}

/**
 * Replaces the entry of Ink's layout engine with one that uses Emscripten's `instantiateWasm` hook.
 * The stock entry has a top-level await, which CommonJS cannot hold, and loads Node's whole HTTP client
 * to `fetch` a data URL.
 */
export const synchronousYoga: Plugin = {
  name: 'synchronous-yoga',
  setup(build): void {
    build.onResolve({ filter: /^yoga-layout$/ }, () => ({ path: 'yoga-layout', namespace: 'yoga' }));
    build.onLoad({ filter: /./, namespace: 'yoga' }, () => ({ contents: entryModule(), resolveDir: SOURCE_FOLDER }));
  },
};
