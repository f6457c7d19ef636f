import type { Context } from '../../base/context.ts';
import type { Damage } from '../../base/files/damage.ts';
import { namesIn } from '../../base/files/files.ts';
import { readSessionFile } from '../../chats/session-store.ts';
import { accessCommand } from './check-setup.ts';
import { editCommand, FIX_COMMAND, type Finding, moveAwayCommand, problem } from './finding.ts';
import { setAsideDamaged } from './set-aside.ts';
import { singleFiles } from './single-files.ts';
import { findStrandedCache } from './stranded-cache.ts';

export function damageFinding(context: Context, { path, reason }: Damage, worthRepair = false): Finding {
  const text = `${path} is damaged: ${reason}.`;
  if (reason.startsWith('no permission')) return problem('damaged', text, accessCommand(path));
  const edit = editCommand(context.settings.env, path);
  if (worthRepair) return problem('damaged', text, edit, moveAwayCommand(path));
  return {
    ...problem('damaged', `${text} Set it aside, whole, or repair it.`, FIX_COMMAND, edit),
    repair: async () => `Set aside ${path} as ${await setAsideDamaged(context, path)}`,
  };
}

export function checkSingleFiles(context: Context): Finding[] {
  return singleFiles(context).flatMap(({ check, worthRepair }) => {
    const damage = check();
    return damage ? damageFinding(context, damage, worthRepair) : [];
  });
}

export function checkSessions(context: Context): Finding[] {
  const folder = context.settings.paths.sessions;
  return namesIn(folder, '.json').flatMap((file) => {
    const { damage } = readSessionFile(folder, file);
    return damage ? damageFinding(context, damage) : [];
  });
}

export function checkStrandedCache(context: Context): Finding[] {
  const folder = findStrandedCache(context);
  const text = `${folder} holds Arka data that nothing reads, since ${context.settings.paths.cache} is in use.`;
  return folder ? [problem('stranded', text, 'arka doctor --merge-cache')] : [];
}
