import { delimiter, join } from 'node:path';
import { TestRunner } from 'vitest';
import { isProgram } from '../../src/base/processes/programs.ts';

const debian = (name: string) => `apt install ${name}`;
const conda = (name: string) => `micromamba install -c conda-forge ${name}`;

/** Every outside program that a test uses, and how to get it. `.ci/run` installs them all. */
const SOURCES = {
  bash: debian('bash'),
  bwrap: debian('bubblewrap'),
  fish: debian('fish'),
  gemini: 'npm install --global @google/gemini-cli',
  ip: debian('iproute2'),
  'llama-server': conda('llama.cpp'),
  ollama: conda('ollama'),
  prlimit: debian('util-linux'),
  ps: debian('procps'),
  python3: debian('python3'),
  'systemd-analyze': debian('systemd'),
  tmux: debian('tmux'),
  unshare: debian('util-linux'),
  zsh: debian('zsh'),
};

/** Skips the running test unless the machine can do what it takes, such as making a network namespace. */
export function needsThat(isMet: boolean, what: string) {
  const test = TestRunner.getCurrentTest();
  if (!test) throw new Error('Say what a test needs inside it, or in beforeEach.');
  if (!isMet) test.context.skip(`needs ${what}`);
}

/** Gives a program's path, or skips the running test. Call it first in the test, or in `beforeEach`. */
export function needs(program: keyof typeof SOURCES) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin', '/sbin'];
  const path = folders.map((folder) => join(folder, program)).find(isProgram);
  needsThat(path !== undefined, `${program} (${SOURCES[program]})`);
  return path as string;
}
