import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { homeFolders } from '../../agents/tools/files/private-places.ts';
import { isWithin } from '../../base/files/real-paths.ts';
import { Refusal } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { oneLine } from '../../base/text.ts';
import { Git } from './git.ts';

/** The first with `merge-tree --write-tree`. */
const OLDEST_GIT = { major: 2, minor: 38 };

/** A quick guess, for a form's default. `repositoryTop` decides. */
export function isInRepository(folder: string): boolean {
  return existsSync(join(folder, '.git')) || (folder !== dirname(folder) && isInRepository(dirname(folder)));
}

/**
 * The root of the repository that a run in `folder` would get a copy of. Refuses if there can be no copy, or if the
 * root is above `within`, since an isolated run can read the whole repository.
 */
export async function repositoryTop(settings: Settings, folder: string, within?: string): Promise<string> {
  const git = new Git(settings, folder);
  const [version, place, ignored] = await Promise.all([
    git.with({}, '/').text(['version']),
    git.attempt(['rev-parse', '--show-toplevel']),
    // Unlike other commands, this one refuses literal pathspecs.
    git.with({ GIT_LITERAL_PATHSPECS: '0' }).answer(['check-ignore', '.']),
  ]);
  const [major = 0, minor = 0] = (version.match(/\d+/g) ?? []).map(Number);
  if (major === OLDEST_GIT.major ? minor < OLDEST_GIT.minor : major < OLDEST_GIT.major) {
    const needed = `${OLDEST_GIT.major}.${OLDEST_GIT.minor}`;
    throw new Refusal('invalid', `isolation needs git ${needed}, and this is ${version}`, 'Install a newer git.');
  }
  const inPlace = 'or leave isolation off to work in place.';
  if (place.stderr.includes('not a git repository')) {
    const message = `${folder} is not in a git repository, so it cannot be isolated`;
    throw new Refusal('invalid', message, `Run \`git init\` there, ${inPlace}`);
  }
  if (place.code !== 0) {
    throw new Refusal('invalid', `${folder} cannot be isolated: ${oneLine(place.stderr)}`, `Mend that, ${inPlace}`);
  }
  const top = realpathSync(place.stdout.toString().replace(/\n$/, ''));
  // People keep their dotfiles this way, and that history is as private as the files.
  if (homeFolders(settings.paths).includes(top)) {
    const message = `the repository of ${folder} is a whole home folder, which is not copied`;
    throw new Refusal('blocked', message, `Run \`git init\` in the project's own folder, ${inPlace}`);
  }
  if (ignored !== undefined && top !== realpathSync(folder)) {
    const message = `the repository in ${top} ignores ${folder}, so a copy would lack it`;
    throw new Refusal('invalid', message, `Run \`git init\` there, ${inPlace}`);
  }
  if (within && !isWithin(realpathSync(within), top)) {
    const message = `an isolated run gets a copy of all of ${top}, and this server works only in ${within}`;
    throw new Refusal('blocked', message, 'A person can start it, with `subagent spawn --isolate`.');
  }
  return top;
}
