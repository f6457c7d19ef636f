import type { PermissionOption, RequestPermissionResponse } from '@agentclientprotocol/sdk/unstable';
import { orUndefined } from '../../../base/refusal.ts';
import type { Intent } from '../../../gates/permissions.ts';
import type { Workspace } from '../../tools/files/workspace.ts';
import { changesFiles, commandIn, diffIn, inputOf, pathsOf, shortPath, type ToolCall, textIn } from './tool-calls.ts';

/** Whether Arka's own file tools could write there. */
function isWritable(workspace: Workspace, path: string): boolean {
  return orUndefined(() => workspace.resolve(path, { toWrite: true })) !== undefined;
}

/** An agent may present an overwrite as a new file. The person must see what would be lost. */
function withOldTexts(call: ToolCall, workspace: Workspace): ToolCall {
  const content = call.content?.map((part) => {
    if (part.type !== 'diff' || part.oldText) return part;
    return { ...part, oldText: orUndefined(() => workspace.read(workspace.resolve(part.path))) };
  });
  return { ...call, content };
}

/**
 * What an agent asks for, in the terms of Arka's grants. `write` covers only the files that Arka's own tools may
 * change. Whatever fits no grant needs `shell`, which can do anything, and is never granted for always.
 */
export function intentOf(call: ToolCall, diff: string, workspace: Workspace, isolated: boolean): Intent {
  const folder = workspace.root;
  const title = call.title ?? 'a tool';
  const input = Object.keys(inputOf(call)).length > 0 ? JSON.stringify(call.rawInput, null, 2) : textIn(call);
  if (call.kind === 'execute') {
    const command = commandIn(call) ?? title;
    return { grant: 'shell', summary: 'run a command', detail: command, folder, command };
  }
  const paths = pathsOf(call);
  if (changesFiles(call) && paths.length > 0) {
    const names = paths.map((path) => shortPath(folder, path)).join(', ');
    const summary = `${call.kind === 'edit' ? 'change' : call.kind} ${names}`;
    const detail = diffIn(withOldTexts(call, workspace), folder) || diff || input;
    return paths.every((path) => isWritable(workspace, path))
      ? { grant: 'write', summary, detail, folder, confined: isolated }
      : { grant: 'shell', summary: `${summary}, which is private or outside the folder`, detail, folder };
  }
  const [, server, tool] = /^mcp__(.+?)__(\S+)$/.exec(call.name ?? title) ?? [];
  if (server) return { grant: `mcp:${server}/${tool}`, summary: `call ${server}/${tool}`, detail: input, folder };
  return { grant: 'shell', summary: `use ${title}`, detail: diff || input, folder };
}

/** Never picks `allow_always`: that would outlast the run, and later commands would skip the action gate. */
export function answerWith(options: PermissionOption[], approved: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (approved ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
