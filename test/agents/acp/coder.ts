import { join, resolve } from 'node:path';
import { type Home, makeHome } from '../../helpers/home.ts';

export const scriptedCommand = (script: string) =>
  `${process.execPath} ${resolve('test/agents/acp/scripted-agent.mjs')} ${script}`;

/** A home whose agent `coder` plays a script, and a folder for it to work in. */
export function withCoder(script: object, fields = '', home: Home = makeHome()) {
  const command = scriptedCommand(home.write('script.json', script));
  home.write('config/agents/coder.md', `---\nacp: ${command}\n${fields}\n---\nBe brief.`);
  home.write('work/notes.txt', 'old\n');
  const cwd = join(home.root, 'work');
  const heard = (method: string) =>
    (home.has('heard') ? home.read('heard').trim().split('\n') : [])
      .map((line) => JSON.parse(line))
      .filter((entry) => entry.method === method);
  return {
    home,
    cwd,
    heard,
    prompts: () => heard('session/prompt').map(({ prompt }) => prompt[0].text),
    answers: () => heard('permission').map(({ answer }) => answer),
    spawn: (...args: string[]) => home.spawn('Do it', '--agent', 'coder', '--cwd', cwd, ...args),
    events: (id: string) =>
      home
        .read(`cache/subagents/${id}.log`)
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
}

export const runs = (command: string, toolCallId = command) => ({
  ask: { toolCallId, kind: 'execute', title: 'Run something', rawInput: { command } },
});

export const edits = (path: string) => ({
  ask: {
    toolCallId: path,
    kind: 'edit',
    title: `Edit ${path}`,
    content: [{ type: 'diff', path, oldText: 'old\n', newText: 'new\n' }],
  },
});
