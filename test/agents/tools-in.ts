import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { ToolAccess } from '../../src/agents/tools/tool.ts';
import { openToolbox } from '../../src/agents/tools/toolbox.ts';
import { randomId } from '../../src/base/text.ts';
import type { Home } from '../helpers/home.ts';

/** A toolbox in a folder of the home, which is closed with the test. */
export function toolsIn(home: Home, folder: string, access: ToolAccess = { allow: [] }) {
  const cwd = join(home.root, folder);
  mkdirSync(cwd, { recursive: true });
  const events = [];
  const work = { cwd, job: randomId(), signal: new AbortController().signal, emit: (event) => events.push(event) };
  const opened = openToolbox(home.context().settings, access, work);
  const close = async () => (await opened).close();
  onTestFinished(close);
  return {
    events,
    close,
    names: async () => (await opened).tools.map(({ name }) => name),
    call: async (name: string, input: unknown, maxChars?: number) => (await opened).call(name, input, maxChars),
  };
}
