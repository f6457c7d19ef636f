import * as v from 'valibot';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { COMMAND_SECONDS, runCommand } from './run-command.ts';
import { defineTool, type Tool } from './tool.ts';

const RUNS =
  'Run a POSIX sh command line in the working folder, with no terminal and no input. What it starts with & lives until your work ends.';

/** Output that suggests that the sandbox blocked something. */
const LOOKS_BLOCKED =
  /read-only|permission denied|not permitted|no such file|not found|nonexistent|cannot (open|create|access)|can't cd|unreachable|resol(ve|ution)|connect|network|EROFS|EACCES|EPERM|ENOENT|ENOTFOUND|EAI_AGAIN/i;

const fields = {
  command: v.pipe(v.string(), v.minLength(1), v.excludes('\0')),
  timeout_seconds: v.optional(v.pipe(v.number(), v.minValue(1), v.description(`Default ${COMMAND_SECONDS}`))),
};

export const shellTool: Tool = defineTool({
  name: 'shell',
  description: `${RUNS} The person may be asked first, so prefer the other tools where they can do the job.`,
  grant: 'shell',
  input: v.object(fields),
  summary: ({ command }) => `$ ${command}`,
  run: ({ command, timeout_seconds }, scope) => runCommand(scope, { line: command, seconds: timeout_seconds }),
});

/** The shell tool of an isolated copy, where only leaving the sandbox needs the person. */
export function sandboxedShellTool(sandbox: Sandbox): Tool {
  const limits =
    'it writes only in the working folder and $TMPDIR, sees no private or personal files, cannot change git data, and has no network';
  const wayOut = 'If it needs more, call it again with outside_sandbox, which asks the person.';
  return defineTool({
    name: 'shell',
    description: `${RUNS} It runs unasked, in a sandbox: ${limits}. ${wayOut}`,
    input: v.object({ ...fields, outside_sandbox: v.optional(v.boolean()) }),
    summary: ({ command, outside_sandbox }) => `${outside_sandbox ? 'outside the sandbox: ' : ''}$ ${command}`,
    async run({ command: line, timeout_seconds: seconds, outside_sandbox }, scope) {
      if (outside_sandbox) return runCommand(scope, { line, seconds, summary: 'run, outside the sandbox, a command' });
      const remark = `[It ran in the sandbox: ${limits}. ${wayOut}]`;
      const result = await runCommand(
        { ...scope, maxChars: scope.maxChars - remark.length },
        { line, seconds, sandbox },
      );
      // The sandbox may also be why a command failed silently, or printed an error and still exited with 0.
      const needsRemark = LOOKS_BLOCKED.test(result.output) || (!result.ok && !result.output.includes('\n'));
      return needsRemark ? { ...result, output: `${result.output}\n${remark}` } : result;
    },
  });
}
