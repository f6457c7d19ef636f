import { accessSync, constants, existsSync, lstatSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { windowSetting } from '../../agents/engines/model/context-window.ts';
import { dailyBudget } from '../../agents/usage/budget.ts';
import { ownPrices } from '../../agents/usage/prices.ts';
import { type Context, createContext, withSubagents } from '../../base/context.ts';
import { LOCKS_FOLDER } from '../../base/files/claims.ts';
import { errorCode, explain, explainInFull } from '../../base/refusal.ts';
import type { Env } from '../../base/settings/paths.ts';
import { shellWord } from '../../base/text.ts';
import { budgetSetting } from '../../chats/prompt/memory.ts';
import { webhookSettings } from '../../webhook/webhook-settings.ts';
import { editCommand, type Finding, moveAwayCommand, problem } from './finding.ts';

/**
 * Loads the settings leniently: a bad value becomes a finding, and its default is used. Values are validated when read,
 * so `findings` may grow later. There is no context if a settings file cannot be read at all.
 */
export function openSettings(env: Env): { context?: Context; findings: Map<string, Finding> } {
  const findings = new Map<string, Finding>();
  try {
    // The doctor starts no worker or server, so it needs no program.
    const context = createContext(env, '', (refusal, name, file) => {
      const unset = `${env.SHELL?.endsWith('fish') ? 'set -e' : 'unset'} ${name}`;
      findings.set(name, problem('setting', explainInFull(refusal), file ? editCommand(env, file) : unset));
    });
    // Read every lazily validated setting, so that bad ones are found.
    withSubagents(context);
    webhookSettings(context.settings);
    dailyBudget(context.settings);
    ownPrices(context.settings);
    windowSetting(context.settings);
    budgetSetting(context.settings);
    const { variables } = context.settings;
    for (const name of ['ROUTINES_TIMEOUT', 'MODEL_IDLE_SECONDS']) variables.seconds(name, 1);
    for (const name of ['ROUTINES_SECURITY', 'MESSAGE_SESSION_HISTORY']) variables.flag(name, true);
    variables.whole('OLLAMA_CONTEXT_LENGTH', 0, 0);
    return { context, findings };
  } catch (error) {
    const path = /\/.*?(\.env|config\.json)(?=[: ]|$)/.exec(explain(error).message)?.[0];
    const fixes = path ? [editCommand(env, path), moveAwayCommand(path)] : [];
    return { findings: findings.set('', problem('setting', explainInFull(error), ...fixes)) };
  }
}

function nearestExisting(path: string): string {
  try {
    lstatSync(path);
    return path;
  } catch {
    return path === dirname(path) ? path : nearestExisting(dirname(path));
  }
}

function folderFinding(path: string): Finding | undefined {
  if (!existsSync(path) || !statSync(path).isDirectory()) {
    return problem('folder', `${path} should be a folder, and is not.`, moveAwayCommand(path));
  }
  try {
    accessSync(path, constants.R_OK | constants.W_OK | constants.X_OK);
    return undefined;
  } catch (error) {
    if (errorCode(error) === 'EROFS') {
      const elsewhere = 'export CONFIG_DIR=/var/tmp/arka/config CACHE_DIR=/var/tmp/arka/cache';
      return problem('folder', `${path} is on a read-only disk. Remount it, or use other folders.`, elsewhere);
    }
    return problem('folder', `${path} is not writable.`, accessCommand(path));
  }
}

export function accessCommand(path: string): string {
  const { uid, mode } = lstatSync(path);
  const [word, me] = [shellWord(path), process.getuid?.()];
  if (uid === me) return `chmod u+rw${mode & constants.S_IFDIR ? 'x' : ''} ${word}`;
  // Never suggest chown for a system folder such as /var.
  return path.split('/').length > 3 ? `sudo chown ${me} ${word}` : `ls -ld ${word}`;
}

/** For a folder that does not exist yet, checks the nearest one above it. */
export function checkFolders({ settings: { paths } }: Context): Finding[] {
  const stores = [paths.config, paths.cache, paths.sessions, paths.subagents];
  const folders = stores.flatMap((folder) => [folder, join(folder, LOCKS_FOLDER)]).map(nearestExisting);
  return [...new Set(folders)].flatMap((folder) => folderFinding(folder) ?? []);
}
