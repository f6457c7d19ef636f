import { isAbsolute, relative } from 'node:path';
import type { ToolCallUpdate } from '@agentclientprotocol/sdk/unstable';
import { shellWord } from '../../../base/text.ts';
import { diffOf } from '../../tools/diff.ts';

// What can be read from a tool call, whichever agent made it.

export type ToolCall = ToolCallUpdate;

export function inputOf({ rawInput }: ToolCall): Record<string, unknown> {
  return typeof rawInput === 'object' && rawInput !== null ? (rawInput as Record<string, unknown>) : {};
}

export function changesFiles({ kind }: ToolCall): boolean {
  return kind === 'edit' || kind === 'delete' || kind === 'move';
}

export function hasEnded({ status }: ToolCall): boolean {
  return status === 'completed' || status === 'failed';
}

export function shortPath(folder: string, path: string): string {
  return isAbsolute(path) && path.startsWith(`${folder}/`) ? relative(folder, path) : path;
}

export function pathsOf({ content, locations }: ToolCall): string[] {
  const changed = (content ?? []).flatMap((part) => (part.type === 'diff' ? part.path : []));
  return [...new Set([...changed, ...(locations ?? []).map(({ path }) => path)])];
}

export function diffIn({ content }: ToolCall, folder: string): string {
  const diffs = (content ?? []).flatMap((part) => {
    if (part.type !== 'diff') return [];
    const name = shortPath(folder, part.path);
    return diffOf(name, part.oldText || undefined, part.newText) ?? `${name}: the change is too large to show`;
  });
  return diffs.join('\n');
}

/** Claude Code sends a tool's output as a block of Markdown code. */
function unfenced(text: string): string {
  return /^(`{3,})\w*\n(.*)\n\1\s*$/s.exec(text)?.[2] ?? text;
}

export function textIn({ content, rawOutput }: ToolCall): string {
  const texts = (content ?? []).flatMap((part) =>
    part.type === 'content' && part.content.type === 'text' ? unfenced(part.content.text) : [],
  );
  if (texts.length > 0 || rawOutput === undefined || rawOutput === null) return texts.join('\n');
  return typeof rawOutput === 'string' ? rawOutput : JSON.stringify(rawOutput);
}

/** The command line, where the call's input has it. */
export function commandIn(call: ToolCall): string | undefined {
  const { command = inputOf(call).cmd } = inputOf(call);
  if (!Array.isArray(command)) return typeof command === 'string' ? command : undefined;
  const words = command.map(String);
  const isWrapped = words.length === 3 && /(^|\/)(ba|z)?sh$/.test(words[0] ?? '') && /^-l?c$/.test(words[1] ?? '');
  return isWrapped ? words[2] : words.map(shellWord).join(' ');
}

/** Some agents' titles name only the tool, and others' only its file. */
export function summaryOf(call: ToolCall): string {
  const { kind = 'use', title = 'tool' } = call;
  const command = kind === 'execute' && (commandIn(call) ?? title);
  if (command) return `run ${command}`;
  const paths = pathsOf(call).join(', ');
  return paths && (changesFiles(call) || kind === 'read') ? `${kind} ${paths}` : `${title}`;
}

/** While the model is still writing a call's input, its title is a placeholder. */
export function isUnnamed(call: ToolCall): boolean {
  if ((call.status ?? 'pending') !== 'pending' || !call.rawInput) return false;
  return call.kind === 'execute' ? commandIn(call) === undefined : Object.keys(inputOf(call)).length === 0;
}
