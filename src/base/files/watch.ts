import { existsSync, type FSWatcher, watch as watchDirectly } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { watch } from 'chokidar';
import { errorCode } from '../refusal.ts';
import { isLinked } from './linked-file.ts';

export interface Route {
  /** It need not exist yet. */
  folder: string;
  /**
   * Set for folders with thousands of files, which chokidar would rescan on every change. chokidar then only reports
   * the folder appearing or disappearing, and fs.watch reports its files.
   */
  large?: boolean;
  takes(name: string): boolean;
  onChange(name: string): void;
}

/** A deletion is delayed this long, in case an editor is replacing the file. chokidar's 100 ms is a visible lag. */
const REPLACE_MS = 20;

/**
 * No change after `onReady` is missed. `onReady` is called again whenever a large folder appears or disappears. Returns
 * a function that stops watching.
 */
export function watchFolders(routes: Route[], onReady: () => void, onError: () => void): () => Promise<void> {
  const ancestors = new Set<string>();
  for (const { folder } of routes) {
    for (let path = folder; !ancestors.has(path); path = dirname(path)) ancestors.add(path);
  }
  const routeOf = (path: string): Route | undefined => {
    const [folder, name] = [dirname(path), basename(path)];
    return routes.find((route) => route.folder === folder && route.takes(name));
  };
  // Lock folders must be ignored, since each new entry makes chokidar rescan the whole parent folder. Its `depth`
  // option cannot do this: with it, a folder that is missing or recreated gives no events.
  const ignored = (path: string): boolean => {
    const route = routeOf(path);
    // A linked file can be changed through another path, which fs.watch on this folder would not report.
    return !ancestors.has(path) && (!route || (!!route.large && !isLinked(path)));
  };
  const options = { ignoreInitial: true, ignored, atomic: REPLACE_MS };
  // A subfolder of a large folder is watched through its parent. As a root of its own, while missing, it would make
  // chokidar rescan the large folder on every change.
  const isInLarge = (path: string): boolean =>
    routes.some(({ large, folder }) => large && path.startsWith(`${folder}/`));
  const roots = routes.map(({ folder }) => folder).filter((folder) => !isInLarge(folder));
  const watcher = watch([...new Set(roots)], options);

  const largeFolders = new Set(routes.flatMap(({ large, folder }) => (large ? folder : [])));
  let direct: FSWatcher[] = [];
  const onEntry = (folder: string, name: string): void => {
    // The folder itself may have been replaced, too quickly for chokidar to notice.
    if (!name || name === basename(folder)) followLargeFolders();
    const route = routeOf(join(folder, name));
    if (!route?.large) return;
    if (existsSync(join(folder, name))) route.onChange(name);
    else setTimeout(() => route.onChange(name), REPLACE_MS).unref();
  };
  function followLargeFolders(): void {
    for (const each of direct) each.close();
    direct = [...largeFolders].flatMap((folder) => {
      try {
        return watchDirectly(folder, (_event, name) => onEntry(folder, name ?? '')).on('error', onError);
      } catch (error) {
        if (errorCode(error) !== 'ENOENT') onError();
        return [];
      }
    });
    onReady();
  }

  watcher.on('all', (_event, path) =>
    largeFolders.has(path) ? followLargeFolders() : routeOf(path)?.onChange(basename(path)),
  );
  watcher.on('ready', followLargeFolders).on('error', onError);
  return () => {
    for (const each of direct) each.close();
    return watcher.close();
  };
}
