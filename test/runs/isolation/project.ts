import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { makeRepository } from '../../agents/setup.ts';
import { makeHome } from '../../helpers/home.ts';

export const LINES = Array.from({ length: 30 }, (_, index) => `line ${index + 1}\n`).join('');
export const withLine = (number: number, text: string, from = LINES) => from.replace(`line ${number}\n`, `${text}\n`);

/** A repository, and an engine that runs the script that the test gives it. */
export function project(env: Record<string, string> = { AGENT_COMMAND: 'cat > "$HOME/prompt"; sh -e "$HOME/script"' }) {
  const home = makeHome(env);
  const repository = makeRepository(home);
  const sh = (script: string) =>
    execFileSync('sh', ['-ec', script], { cwd: repository.cwd, env: home.env, encoding: 'utf8' }).trim();
  home.write('.gitconfig', '[user]\nname = Test\nemail = test@example.com\n');
  const finish = async (script: string, ...args: string[]) => {
    home.write('script', script);
    return home.json('subagent', ...args, '--sync');
  };
  return {
    ...repository,
    home,
    sh,
    finish,
    /** Gives the record of an isolated run that has ended. */
    isolated: (script: string, cwd = repository.cwd) => finish(script, 'spawn', 'Do it', '--isolate', '--cwd', cwd),
    subagent: (...args: string[]) => home.run(['subagent', ...args]),
    /** Every name, mode and byte of the folder, with its git data. */
    everything: () =>
      sh('find . -exec ls -ld {} + | cut -c1-10; find . | sort; find . -type f -exec cksum {} + | sort'),
    gitData: () => sh('find .git -type f -exec cksum {} + | sort'),
    copyOf: (id: string) => join(home.subagents, '.changes', id, 'files/repo'),
  };
}
