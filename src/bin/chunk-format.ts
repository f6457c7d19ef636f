/** What the build and the launcher agree on. */

/** The file that holds the program: the length of its index, that index as JSON, then each chunk's cache and source. */
export const PACK_FILE = 'program.pack';
export const INDEX_LENGTH_BYTES = 4;

export interface PackIndex {
  /** V8 checks a code cache only against its own version, so the index names the Node build that made the caches. */
  node: string;
  /** `start` counts from the end of the index. */
  chunks: Record<string, [start: number, cacheBytes: number, sourceBytes: number]>;
}

export const THIS_NODE = `${process.version}-${process.platform}-${process.arch}`;

/** The parameter of a chunk's wrapper that stands in for `import.meta`. */
export const IMPORT_META = '__importMeta';
