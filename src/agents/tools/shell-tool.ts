import * as v from 'valibot';
import { COMMAND_SECONDS, runCommand } from './run-command.ts';
import { defineTool, type Tool } from './tool.ts';

export const shellTool: Tool = defineTool({
  name: 'shell',
  description:
    'Run a POSIX sh command line in the working folder, with no terminal and no input. The person may be asked first, so prefer the other tools where they can do the job.',
  grant: 'shell',
  input: v.object({
    command: v.pipe(v.string(), v.minLength(1)),
    timeout_seconds: v.optional(v.pipe(v.number(), v.minValue(1), v.description(`Default ${COMMAND_SECONDS}`))),
  }),
  summary: ({ command }) => `$ ${command}`,
  run: ({ command, timeout_seconds }, scope) => runCommand(scope, { line: command, seconds: timeout_seconds }),
});
