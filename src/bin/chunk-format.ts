/** What the build and the launcher agree on. */

/** V8 checks a code cache only against its own version, so ours also name the Node build that made them. */
export const CACHE_SUFFIX = `.${process.version}-${process.platform}-${process.arch}.cache`;

export const CHUNK_FOLDER = 'chunks';

/** The parameter of a chunk's wrapper that stands in for `import.meta`. */
export const IMPORT_META = '__importMeta';

export function wrapChunk(source: string): string {
  return `(function(module,require,${IMPORT_META}){${source}\n})`;
}
