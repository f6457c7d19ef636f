import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { EngineRequest } from '../../src/agents/engines/engine.ts';
import { runAgent } from '../../src/agents/engines/run-engine.ts';
import { resolveAgent } from '../../src/agents/resolve-agent.ts';
import { type Home, makeHome } from '../helpers/home.ts';
import { type Script, startProvider } from '../helpers/provider.ts';

export async function serve(script: Script, models?: string[]) {
  const provider = await startProvider(script, models);
  onTestFinished(provider.close);
  return provider;
}

export async function withModel(script: Script, env = {}) {
  const provider = await serve(script);
  return { provider, home: makeHome({ ...provider.env, ...env }) };
}

/** Runs whichever engine the home's variables choose, in this process. */
export async function answer(home: Home, request: Partial<EngineRequest> = {}, chosen = {}) {
  const { settings } = home.context();
  const events = [];
  const error = await runAgent(settings, await resolveAgent(settings, { work: 'answer', asker: 'person', chosen }), {
    history: [],
    message: 'hello',
    prompt: 'hello',
    cwd: home.root,
    job: 'test',
    spender: { source: 'ask' },
    signal: new AbortController().signal,
    emit: (event) => events.push(event),
    ...request,
  }).catch((failure) => failure.message);
  const texts = (type: string) => events.filter((event) => event.type === type).map((event) => event.text);
  return { error, events, text: texts('text').join(''), notes: texts('note') };
}

export function makeRepository(home: Home, folder = 'repo') {
  const cwd = join(home.root, folder);
  mkdirSync(cwd, { recursive: true });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...args: string[]) =>
    execFileSync('git', [...identity, ...args], { cwd, env: home.env, encoding: 'utf8', stdio: 'pipe' }).trim();
  git('init', '-q', '-b', 'main');
  const commit = (subject: string, files: Record<string, string> = {}) => {
    for (const [name, text] of Object.entries(files)) home.write(join(folder, name), text);
    git('add', '-A');
    git('commit', '-q', '--allow-empty', '-m', subject);
  };
  return { cwd, git, commit };
}

export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => (open = resolve));
  return { opened, open };
}
