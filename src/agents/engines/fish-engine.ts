import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { withDeadline } from '../../base/deadline.ts';
import { runProgram } from '../../base/processes/run-program.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { randomId } from '../../base/text.ts';

const PROBE_SECONDS = 3;

/** The task comes in on stdin and goes on as one argument, so fish never parses it. */
const CALL_AGENT = 'read --null --local task; agent "$task"';

export const FISH_AGENT = { name: 'the fish function agent', file: 'fish', args: ['-c', CALL_AGENT] };

export async function hasAgentFunction({ env, paths }: Settings): Promise<boolean> {
  // Starting fish would create this folder for someone who has never used fish.
  if (!existsSync(join(env.XDG_CONFIG_HOME ?? join(paths.home, '.config'), 'fish'))) return false;
  const probe = { file: 'fish', args: ['-c', 'functions --query agent'], cwd: '/', env, job: randomId() };
  const code = await withDeadline({ seconds: PROBE_SECONDS, late: 'no answer' }, ({ signal }) =>
    runProgram({ ...probe, signal, onOutput: () => {} }),
  ).catch(() => 1);
  return code === 0;
}
