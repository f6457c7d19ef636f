import { chmodSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PROGRAMS } from '../../src/cli/completions/menus.ts';
import { ENTRIES } from '../../src/cli/entries.ts';
import { ARKA, makeHome, NODE } from '../helpers/home.ts';
import { needs } from '../helpers/needs.ts';
import { openTerminal } from '../helpers/terminal.ts';

/** What is typed before Tab, and what the line then holds. */
const CASES = [
  ['arka sess', 'arka session'],
  ['arka session pu', 'arka session push'],
  ['arka sessions ls --js', 'arka sessions ls --json'],
  ['arka-tui doct', 'arka-tui doctor'],
  ['arka-tui --demo --as', 'arka-tui --demo --ascii'],
  ['subagent spa', 'subagent spawn'],
  ['subagent spawn task --allow sh', 'subagent spawn task --allow shell'],
  ['subagent logs 3f9a --fo', 'subagent logs 3f9a --follow'],
  ['heartbeat hi', 'heartbeat history'],
  ['heartbeat --js', 'heartbeat --json'],
  ['arka help webh', 'arka help webhook'],
  ['arka session export cli a --format=ma', 'arka session export cli a --format=markdown'],
  ['arka agents show sup', 'arka agents show support'],
  ['subagent spawn --agent gem', 'subagent spawn --agent gemini'],
  ['arka completions zs', 'arka completions zsh'],
  ['arka plugin run weather some-fi', 'arka plugin run weather some-file.txt'],
];

const ZSH = 'PS1="ready> "; autoload -U compinit';
const SHELLS = {
  bash: { args: ['--norc', '-i'], setup: 'PS1="ready> "; source ./script' },
  zsh: { args: ['-f', '-i'], setup: `${ZSH}; compinit -u -D; source ./script` },
  'zsh from fpath': { args: ['-f', '-i'], setup: `cp script _arka; fpath=(~ $fpath); ${ZSH}; compinit -u -D` },
  fish: {
    args: ['--no-config', '-i'],
    setup: 'set fish_autosuggestion_enabled 0; function fish_prompt; echo "ready> "; end; source script',
  },
};

describe.each(Object.entries(SHELLS))('%s', (name, { args, setup }) => {
  test('completes commands, subcommands, options and values at the Tab key', async () => {
    const [shell] = name.split(' ');
    needs(shell as 'bash' | 'zsh' | 'fish');
    // A shell that saved its history on closing would race with the removal of its home.
    const home = makeHome({ HISTFILE: '/dev/null' });
    home.write('script', await home.arka('completions', shell));
    home.write('some-file.txt', '');
    home.write('config/agents/support.md', '');
    chmodSync(home.write('bin/arka', `#!/bin/sh\nexec ${NODE} ${ARKA} "$@"\n`), 0o755);
    home.env.PATH = `${home.root}/bin:${home.env.PATH}`;
    // fish completes only commands that exist.
    const known = PROGRAMS.slice(1)
      .map((program) => (shell === 'fish' ? `function ${program}; end; ` : ''))
      .join('');
    const terminal = openTerminal({ command: shell, args, env: home.env, cwd: home.root, columns: 200 });
    onTestFinished(() => void terminal.close());
    terminal.type(`${known}${setup}\r`);
    await terminal.waitFor(/^ready>$/m);
    for (const [typed, completed] of CASES) {
      terminal.type(`${typed}\t`);
      await terminal.waitFor(new RegExp(`^ready> ${completed}$`, 'm'));
      terminal.press('ctrl+u');
      await terminal.waitFor(/^ready>$/m);
    }
    terminal.type('arka \t\t');
    await terminal.waitFor((screen) => ENTRIES.every((entry) => screen.includes(entry.name)));
  });
});

test('an unknown shell is a usage error that names the known ones', async () => {
  const { code, stderr } = await makeHome().run(['completions', 'tcsh']);
  expect(code).toBe(2);
  expect(stderr).toContain('bash|zsh|fish');
});
