import { dirname } from 'node:path';
import { watch } from 'chokidar';

export interface Route {
  /** It need not exist yet. */
  folder: string;
  takes(name: string): boolean;
  onChange(name: string): void;
}

/** A deletion is held back this long, in case an editor is replacing the file. chokidar's own 100 ms can be seen. */
const REPLACE_MS = 20;

/** No change after `onReady` is missed. Gives the function that stops watching. */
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
  const ignored = (path: string): boolean => !onTheWay.has(path) && !routeOf(path);
  const options = { ignoreInitial: true, ignored, atomic: REPLACE_MS };
  const watcher = watch([...new Set(routes.map(({ folder }) => folder))], options);
  watcher.on('all', (_event, path) => routeOf(path)?.onChange(nameOf(path)));
  watcher.on('ready', onReady).on('error', onError);
  return () => watcher.close();
}
