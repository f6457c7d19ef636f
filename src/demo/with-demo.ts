import { spawn } from 'node:child_process';
import { tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { clearStage, type Stage, stageContext, terminalVariables } from './stage.ts';

/** The one line that the director prints. */
export type Opening = Stage | { failure: string };

/**
 * Runs `use` in a demo, which is gone when this returns. The director owns the folder and clears it when its stdin
 * closes, so nothing is left however this process ends.
 */
export async function withDemo(
  program: string,
  use: (context: Context, noIsolation?: string) => Promise<void>,
): Promise<void> {
  const director = spawn(process.execPath, [program, 'demo-director'], {
    env: { ...terminalVariables(process.env), TMPDIR: resolve(tmpdir()) },
    cwd: '/',
    detached: true,
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const gone = new Promise((ended) => director.on('exit', ended).on('error', ended));
  const { value: line } = await createInterface(director.stdout)[Symbol.asyncIterator]().next();
  const opening: Opening = line ? JSON.parse(line) : { failure: 'its process ended early' };
  if ('failure' in opening) {
    await gone;
    const hint = `It needs a loopback port and a folder in ${tmpdir()}. TMPDIR chooses another place.`;
    throw new Refusal('invalid', `cannot start the demo: ${opening.failure}`, hint);
  }
  try {
    const context = stageContext(opening, program);
    // A background answer works in this process's folder, and the editor's file goes in its TMPDIR.
    process.chdir(context.cwd());
    process.env.TMPDIR = opening.root;
    await use(context, opening.noIsolation);
  } finally {
    director.stdin.destroy();
    await gone;
    // In case the director was killed.
    clearStage(opening.root);
  }
}
