import { mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pidExists, procStat } from '../processes/process-identity.ts';
import { fingerprint, randomId } from '../text.ts';
import { sleep } from '../wait.ts';
import { ifPresent, inFolder, namesIn } from './files.ts';

// A claim is a folder in `.locks` named `<hash of the file name>.<PID>.<time>.<random>`. See lock.ts.

export const LOCKS_FOLDER = '.locks';

const STALE_MS = 3000;
const PATIENCE_MS = 30_000;
/** After this many claims, assume a long-running server and start reusing claim folders. */
const CLAIMS_BEFORE_REUSE = 50;

let claimsMade = 0;
/** Released claim folders, by `.locks` folder. Renaming one is much cheaper than mkdir plus rmdir. */
const spares = new Map<string, string[]>();

const claimName = (prefix: string): string => `${prefix}${process.pid}.${Date.now()}.${randomId()}`;

function moved(from: string, to: string): boolean {
  try {
    renameSync(from, to);
    return true;
  } catch {
    return false;
  }
}

function makeClaim(claim: string): void {
  const spare = spares.get(dirname(claim))?.pop();
  if (spare && moved(spare, claim)) return;
  inFolder(dirname(claim), () => mkdirSync(claim, 0o700));
  claimsMade++;
  if (claimsMade === CLAIMS_BEFORE_REUSE) process.once('exit', () => [...spares.values()].flat().map(removeClaim));
}

/** Retries until ours is the only claim on `path`, and returns it. Undefined on timeout. */
export async function winClaim(path: string): Promise<string | undefined> {
  const folder = dirname(path);
  const locks = join(folder, LOCKS_FOLDER);
  const prefix = `${fingerprint(path.slice(folder.length).toLowerCase())}.`;
  for (let waited = 0; waited < PATIENCE_MS; ) {
    const mine = claimName(prefix);
    const claim = join(locks, mine);
    makeClaim(claim);
    const others = namesIn(locks).filter((name) => name !== mine);
    // Clean up dead claims on other files too. They hold staged text, and their file may never be locked again.
    for (const name of others) if (isStale(name) && isOrphaned(name)) removeClaim(join(locks, name));
    const rivals = others.filter((name) => name.startsWith(prefix));
    if (rivals.every((name) => (isOrphaned(name) || isStale(name)) && removeClaim(join(locks, name)))) return claim;
    releaseClaim(claim);
    const pause = 1 + Math.random() * Math.min(25, 4 + waited / 20);
    await sleep(pause);
    waited += pause;
  }
  return undefined;
}

function isOrphaned(name: string): boolean {
  const pid = Number(name.split('.')[1]);
  // A killed worker stays a zombie where nothing reaps orphans, as in many containers.
  return pid !== process.pid && (!pidExists(pid) || (process.platform === 'linux' && !procStat(pid)));
}

function isStale(name: string): boolean {
  // Negated, so that a malformed name (NaN) counts as stale.
  return !(Math.abs(Date.now() - Number(name.split('.')[2])) < STALE_MS);
}

/** Releases one of our own claims, which must be empty. */
export function releaseClaim(claim: string): void {
  const locks = dirname(claim);
  const spare = join(locks, claimName('spare.'));
  if (claimsMade >= CLAIMS_BEFORE_REUSE && moved(claim, spare))
    spares.set(locks, [...(spares.get(locks) ?? []), spare]);
  else removeClaim(claim);
}

/** False when the holder is writing into its claim at this very moment. */
export function removeClaim(claim: string): boolean {
  try {
    ifPresent(() => rmdirSync(claim));
    return true;
  } catch {
    try {
      rmSync(claim, { recursive: true, force: true });
      return true;
    } catch {
      return false;
    }
  }
}
