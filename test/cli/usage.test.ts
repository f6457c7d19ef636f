import { join } from 'node:path';
import { parse } from 'shell-quote';
import { expect, test } from 'vitest';
import { version } from '../../package.json';
import { Call } from '../../src/cli/call.ts';
import { ENTRIES } from '../../src/cli/entries.ts';
import { ARKA, DIST, makeHome } from '../helpers/home.ts';
import { openTerminal } from '../helpers/terminal.ts';

async function commandsOf(entry) {
  const loaded = await entry.load();
  if (!('commands' in loaded)) return [{ path: [entry.name], command: loaded }];
  return loaded.commands.map((command) => ({ path: [entry.name, command.name], command }));
}

test.each(ENTRIES)('every $name command has help with examples that parse', async (entry) => {
  const home = makeHome();
  expect(await home.arka(entry.name, '--help')).toContain('Examples:');
  for (const { path, command } of await commandsOf(entry)) {
    const help = await home.arka(...path, '--help');
    expect(help).toContain(`Usage: arka ${path.join(' ')}`);
    expect(help).toContain(`Examples:\n  ${command.examples[0]}`);
    for (const example of command.examples) {
      const words = parse(example, (name) => name);
      const at = words.indexOf(path[0]);
      if (path.some((word, offset) => words[at + offset] !== word)) continue;
      const rest = words.slice(at + path.length);
      const end = rest.findIndex((word) => typeof word !== 'string');
      expect(() => new Call(command, end < 0 ? rest : rest.slice(0, end), undefined), example).not.toThrow();
    }
  }
});

test('the main help lists every command', async () => {
  const help = await makeHome().arka();
  for (const { name } of ENTRIES) expect(help).toContain(`\n  ${name} `);
});

test.each([
  ['arka', ['sessions', 'ls'], 'No message sessions.\n'],
  ['arka-tui', ['session', 'list'], 'No message sessions.\n'],
  ['subagent', ['list'], 'No sub-agents.\n'],
  ['heartbeat', ['history'], 'No heartbeat history yet.\n'],
])('the %s executable runs, and knows its version', async (name, args, stdout) => {
  const home = makeHome();
  const program = join(DIST, `${name}.js`);
  expect(await home.run(args, { program })).toEqual({ code: 0, stdout, stderr: '' });
  expect((await home.run(['--version'], { program })).stdout).toBe(`${version}\n`);
});

test.each([
  ['sesion', 'Did you mean `session`?'],
  ['subagent spwan x', 'Did you mean `spawn`?'],
  ['session list --jsno', 'Did you mean `--json`?'],
  ['session push cli a', 'missing ROLE TEXT'],
  ['session push cli a robot hi', '"robot" is not a role'],
  ['session reset cli a b', 'unexpected "b"'],
  ['session list --limit 0', '--limit takes a whole number'],
  ['subagent spawn x --session-channel', '--session-channel needs a value'],
  ['subagent spawn x --allow root', '"root" is not a grant'],
])('`arka %s` exits 2 and says why', async (line, message) => {
  expect(await makeHome().run(line.split(' '))).toEqual({
    code: 2,
    stdout: '',
    stderr: expect.stringContaining(message),
  });
});

test('control characters are spelled out on a terminal, and untouched in a pipe', async () => {
  const text = 'a\x1b[2Jb\x1b]52;c;aGk=\x07c\x1b]0;title\x07d\x9b2Je\rf';
  const home = makeHome({ AGENT_COMMAND: 'tail -n 1' });
  expect(await home.arka('ask', text)).toBe(`${text}\n`);
  const id = await home.spawn(text, '--sync');
  expect(await home.arka('session', 'resume', 'cli', 'default')).toContain(text);

  const commands = ['session resume cli default', `subagent logs ${id}`, 'subagent list', 'ask "$2"', '"$2"'];
  const script = commands.map((command) => `"$0" "$1" ${command}`).join('; ');
  const terminal = openTerminal({
    command: '/bin/sh',
    args: ['-c', script, process.execPath, ARKA, text],
    env: home.env,
  });
  await terminal.exited;
  expect(terminal.raw().replaceAll('\r\n', '')).not.toMatch(/\p{Cc}/u);
  expect(terminal.raw().split('a^[[2Jb^[]52;c;aGk=^Gc^[]0;title^Gd<9b>2Je')).toHaveLength(7);
});
