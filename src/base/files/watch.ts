import { existsSync, type FSWatcher, watch as watchDirectly } from 'node:fs';
import { dirname, join } from 'node:path';
import { watch } from 'chokidar';
import { errorCode } from '../refusal.ts';
import { isLinked } from './linked-file.ts';

export interface Route {
  /** It need not exist yet. */
  folder: string;
  /**
   * For thousands of files, which chokidar would all look at again whenever one is added, replaced or removed. It
   * only tells when such a folder comes and goes, and Node's own watcher names the files.
   */
  large?: boolean;
  takes(name: string): boolean;
  onChange(name: string): void;
}

/** A deletion is held back this long, in case an editor is replacing the file. chokidar's own 100 ms can be seen. */
const REPLACE_MS = 20;

/** No change after `onReady` is missed. It is called again when a large folder comes or goes. Gives the function that stops watching. */
export function watchFolders(routes: Route[], onReady: () => void, onError: () => void): () => Promise<void> {
  const onTheWay = new Set<string>();
  for (const { folder } of routes) {
    for (let path = folder; !onTheWay.has(path); path = dirname(path)) onTheWay.add(path);
  }
  const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1);
  const routeOf = (path: string): Route | undefined => {
    const [folder, name] = [dirname(path), nameOf(path)];
    return routes.find((route) => route.folder === folder && route.takes(name));
  };
  // Lock folders must stay unseen: a name that comes and goes makes chokidar scan its whole folder again.
  // `depth` is left alone, since with it a folder that is missing, or made again, gives no events.
  const ignored = (path: string): boolean => {
    const route = routeOf(path);
    // A linked file changes elsewhere, so its folder would not tell.
    return !onTheWay.has(path) && (!route || (!!route.large && !isLinked(path)));
  };
  const options = { ignoreInitial: true, ignored, atomic: REPLACE_MS };
  // A folder inside a large one is reached through it. Asked for by name while it is missing, it would make chokidar
  // scan the large one after every change there.
  const isInLarge = (path: string): boolean =>
    routes.some(({ large, folder }) => large && path.startsWith(`${folder}/`));
  const roots = routes.map(({ folder }) => folder).filter((folder) => !isInLarge(folder));
  const watcher = watch([...new Set(roots)], options);

  const largeFolders = new Set(routes.flatMap(({ large, folder }) => (large ? folder : [])));
  let direct: FSWatcher[] = [];
  const onEntry = (folder: string, name: string): void => {
    // The folder itself may have been replaced, too quickly for chokidar to notice.
    if (!name || name === nameOf(folder)) followLargeFolders();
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
    largeFolders.has(path) ? followLargeFolders() : routeOf(path)?.onChange(nameOf(path)),
  );
  watcher.on('ready', followLargeFolders).on('error', onError);
  return () => {
    for (const each of direct) each.close();
    return watcher.close();
  };
}
