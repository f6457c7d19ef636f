import { randomUUID } from 'node:crypto';
import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startService } from '../base/processes/control-service.ts';
import { explain } from '../base/refusal.ts';
import { writeHistory } from './history.ts';
import { serveModel } from './model-server.ts';
import { buildStage, clearStage, type Stage, stageContext, terminalVariables } from './stage.ts';
import { playStory, SLOTS } from './story.ts';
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
    SUBAGENT_MAX: String(SLOTS),
    HEARTBEAT_HISTORY: '100',
  });
  const context = stageContext(stage, program);
  process.chdir(context.cwd());
  await Promise.all([startService(context, 'webhook'), startService(context, 'scheduler'), writeHistory(context)]);
  return stage;
}

function announce(opening: Opening): Promise<unknown> {
  return new Promise((written) => process.stdout.write(`${JSON.stringify(opening)}\n`, written));
}

/** The detached process behind a demo: it makes the stage, is the model, and plays the story until stdin closes. */
export async function runDirector(program: string): Promise<void> {
  process.title = 'arka demo';
  const leave = (): never => process.exit();
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP', 'SIGQUIT'] as const) process.on(signal, leave);
  process.stdin.on('end', leave).on('error', leave).resume();
  process.stdout.on('error', leave);
  const opening = await prepare(program).catch((error) => ({ failure: explain(error).message }));
  await announce(opening);
  if ('failure' in opening) process.exit(1);
  await playStory(stageContext(opening, program));
}
