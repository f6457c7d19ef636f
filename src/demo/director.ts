import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startService } from '../base/processes/control-service.ts';
import { explain } from '../base/refusal.ts';
import { runBridges } from './bridge.ts';
import { writeHistory } from './history.ts';
import { serveModel } from './model-server.ts';
import { buildStage, clearStage, commitProject, type Stage, stageContext, terminalVariables } from './stage.ts';
import { playStory } from './story.ts';
import type { Opening } from './with-demo.ts';

async function prepare(program: string): Promise<Stage> {
  const root = mkdtempSync(join(realpathSync(tmpdir()), 'arka-demo-'));
  process.on('exit', () => clearStage(root));
  const stage = buildStage(root, {
    ...terminalVariables(process.env),
    ...(await serveModel()),
    WEBHOOK_ENABLED: '1',
    WEBHOOK_PORT: '0',
    WEBHOOK_TOKEN: randomUUID(),
    SUBAGENT_MAX: '4',
    HEARTBEAT_HISTORY: '100',
  });
  const context = stageContext(stage, program);
  process.chdir(context.cwd());
  const [noIsolation] = await Promise.all([
    commitProject(context),
    startService(context, 'webhook'),
    startService(context, 'scheduler'),
    writeHistory(context),
  ]);
  return { ...stage, noIsolation };
}

function announce(opening: Opening): Promise<unknown> {
  return new Promise((written) => process.stdout.write(`${JSON.stringify(opening)}\n`, written));
}

/** The demo's detached process. It sets up the folder, then acts as the model and the bridges until stdin closes. */
export async function runDirector(program: string): Promise<void> {
  process.title = 'arka demo';
  const leave = (): never => process.exit();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT'] as const) process.on(signal, leave);
  process.stdin.on('end', leave).on('error', leave).resume();
  process.stdout.on('error', leave);
  const opening = await prepare(program).catch((error) => ({ failure: explain(error).message }));
  await announce(opening);
  if ('failure' in opening) process.exit(1);
  const context = stageContext(opening, program);
  await Promise.all([playStory(context), runBridges(context)]);
}
