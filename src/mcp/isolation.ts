import { realpathSync } from 'node:fs';
import { relative } from 'node:path';
import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';

/** An isolated run can read all of its repository, so a client gets none that reaches above the server's folder. */
export async function isolationAsked(context: Context, asked?: boolean, folder?: string): Promise<true | undefined> {
  if (!asked) return undefined;
  const { repositoryTop } = await import('../runs/isolation/repository.ts');
  const top = await repositoryTop(context.settings, folder ?? context.cwd());
  if (relative(realpathSync(context.cwd()), top).split('/')[0] !== '..') return true;
  const message = `an isolated run gets a copy of all of ${top}, and this server works only in ${context.cwd()}`;
  throw new Refusal('blocked', message, 'A person can start it, with `subagent spawn --isolate`.');
}
