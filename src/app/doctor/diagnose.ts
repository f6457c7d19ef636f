import { existsSync } from 'node:fs';
import { probeSandbox, type SandboxState } from '../../agents/sandbox/open-sandbox.ts';
import type { Context } from '../../base/context.ts';
import { explainInFull } from '../../base/refusal.ts';
import { maskedDeep, secretsIn } from '../../base/secrets.ts';
import { mergeEnv } from '../../base/settings/env-files.ts';
import type { Env, Paths } from '../../base/settings/paths.ts';
import { plural } from '../../base/text.ts';
import { type AgentReport, checkAgentFiles, checkEngines } from './check-agents.ts';
import { checkRuns } from './check-runs.ts';
import { checkRoutines, checkWebhook } from './check-services.ts';
import { checkFolders, openSettings } from './check-setup.ts';
import { checkSessions, checkSingleFiles, checkStrandedCache } from './check-stores.ts';
import { type Finding, problem } from './finding.ts';
import { mergeStrandedCache } from './stranded-cache.ts';

export interface Diagnosis extends Partial<AgentReport> {
  /** False when something needs fixing. */
  ok: boolean;
  /** This and `engines` are absent when a settings file cannot be read. */
  folders?: Pick<Paths, 'config' | 'cache' | 'sessions' | 'subagents'>;
  settings_files: string[];
  sandbox?: SandboxState;
  /** What `--fix` or `--merge-cache` did. */
  fixed: string[];
  findings: Omit<Finding, 'repair'>[];
}

export interface Remedies {
  fix: boolean;
  mergeCache: boolean;
}

const CHECKS = [
  checkSingleFiles,
  checkSessions,
  checkRuns,
  checkStrandedCache,
  checkWebhook,
  checkRoutines,
  checkAgentFiles,
];

/** Runs every check, even if some throw. */
async function examine(context: Context): Promise<Finding[]> {
  const folders = checkFolders(context);
  const failures = new Set<string>();
  let findings = folders;
  for (const check of CHECKS) {
    try {
      findings = findings.concat(await check(context));
    } catch (error) {
      failures.add(explainInFull(error));
    }
  }
  // A bad folder, already reported with its fix, is the likely cause of any failures.
  const unexplained = folders.length > 0 ? [] : [...failures];
  return [...findings, ...unexplained.map((why) => problem('folder', `A check could not be made: ${why}`))];
}

async function mergeLines(context: Context): Promise<string[]> {
  const { from, subagents, routines, beats, live, notes } = await mergeStrandedCache(context);
  if (!from) return ['There is no second cache folder to merge.'];
  const moved = [plural(subagents, 'sub-agent'), plural(routines, 'routine'), plural(beats, 'heartbeat')].join(', ');
  const left = live > 0 ? [`Left there, still at work: ${plural(live, 'sub-agent')}. Merge again later.`] : [];
  return [`Moved from ${from}: ${moved}`, ...notes, ...left];
}

async function remedy(
  context: Context,
  { fix, mergeCache }: Remedies,
): Promise<{ fixed: string[]; failed: Finding[] }> {
  const fixed: string[] = [];
  const failed: Finding[] = [];
  const attempt = async (kind: Finding['kind'], action: () => Promise<string | string[]>): Promise<void> => {
    try {
      fixed.push(...[await action()].flat());
    } catch (error) {
      failed.push(problem(kind, `Not fixed: ${explainInFull(error)}`));
    }
  };
  if (mergeCache) await attempt('stranded', () => mergeLines(context));
  for (const { kind, repair } of fix ? await examine(context) : []) {
    if (repair) await attempt(kind, repair);
  }
  return { fixed, failed };
}

/** Takes the environment and not a context, since it has to work when the settings are bad. */
export async function diagnose(env: Env, remedies: Remedies): Promise<Diagnosis> {
  const { context, findings: badSettings } = openSettings(env);
  if (!context) {
    return maskedDiagnosis(
      { ok: false, settings_files: [], fixed: [], findings: [...badSettings.values()] },
      secretsIn(env),
    );
  }
  const { findings: engineFindings, ...agents } = await checkEngines(context);
  // With a default in place of the real SUBAGENT_TIMEOUT, say, a live run could be taken for a lost one.
  const heldBack = badSettings.size > 0 && (remedies.fix || remedies.mergeCache);
  const { fixed, failed } = heldBack
    ? { fixed: [], failed: [problem('setting', 'Nothing was fixed or merged: the settings must be right first.')] }
    : await remedy(context, remedies);
  const found = await examine(context);
  const findings = [...badSettings.values(), ...failed, ...found, ...engineFindings];
  const { config, cache, sessions, subagents } = context.settings.paths;
  const diagnosis: Diagnosis = {
    ok: findings.every(({ severity }) => severity === 'advice'),
    folders: { config, cache, sessions, subagents },
    settings_files: mergeEnv(env).files.filter((file) => existsSync(file)),
    ...agents,
    sandbox: await probeSandbox(context.settings.processEnv),
    fixed,
    findings,
  };
  return maskedDiagnosis(diagnosis, context.settings.secrets);
}

/** Reports get pasted into bug trackers, and a key may have been typed into any setting or task. */
function maskedDiagnosis(diagnosis: Diagnosis, secrets: readonly string[]): Diagnosis {
  return maskedDeep(diagnosis, secrets, ['kind', 'severity']);
}
