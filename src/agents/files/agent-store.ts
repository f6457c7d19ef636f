import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readText } from '../../base/files/files.ts';
import { LIMITS } from '../../base/limits.ts';
import { explainInFull, isRefusal, Refusal } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { type AgentFile, type BrokenFile, matchesPattern } from './agent-file.ts';
import { glanceAtChats, salvageChats } from './glance-at-chats.ts';

interface Entry {
  /** Changes with every edit. While it is the same, a message costs only one `stat` per file. */
  version: string;
  /** A cheap prefilter: false means that the file cannot claim the chat with this label. */
  mayAnswer(label: string): boolean;
  parsed(): Promise<AgentFile | BrokenFile>;
}

const entries = new Map<string, Entry>();

export function agentsFolder({ paths }: Settings): string {
  return join(paths.config, 'agents');
}

/** The names as saved, and their paths. Editors' lock and swap files start with a dot. */
export function agentPaths(settings: Settings): [name: string, path: string][] {
  const folder = agentsFolder(settings);
  // Most people have no such folder, and a thrown ENOENT would slow every message.
  if (!statSync(folder, { throwIfNoEntry: false })) return [];
  const files = namesIn(folder).filter((file) => /^[^.].*\.md$/i.test(file) && !/^readme\.md$/i.test(file));
  return files.sort().map((file) => [file.slice(0, -'.md'.length), join(folder, file)]);
}

function readEntry(name: string, path: string): Entry {
  const { ino, size, ctimeMs } = statSync(path);
  const version = `${ino} ${size} ${ctimeMs}`;
  const known = entries.get(path);
  if (known?.version === version) return known;
  const text = readText(path, LIMITS.settingsBytes) ?? '';
  let file: ReturnType<Entry['parsed']> | undefined;
  const parsed = (): ReturnType<Entry['parsed']> => {
    file ??= import('./parse-agent-file.ts').then(({ parseAgentFile }) => parseAgentFile(name, path, text));
    return file;
  };
  const entry = { version, mayAnswer: glanceAtChats(text), parsed };
  entries.set(path, entry);
  return entry;
}

/** The `chats` of a file in Latin-1 or UTF-16, if they are in ASCII, which can be made out in either. */
function chatsInOtherEncoding(path: string): string[] | undefined {
  const chats = salvageChats(readFileSync(path, 'latin1').replaceAll('\0', ''));
  return /^[ -~]*$/.test(chats.join('')) ? chats : undefined;
}

function entryAt([name, path]: [string, string]): Entry {
  try {
    return readEntry(name, path);
  } catch (error) {
    // An unreadable file might claim any chat, so all of them fail instead of going to the wrong agent.
    const chats = (isRefusal(error, 'invalid') && chatsInOtherEncoding(path)) || ['*:*'];
    const broken = { name, path, chats, fault: `${path}:1: ${explainInFull(error)}` };
    return { version: '', mayAnswer: () => true, parsed: async () => broken };
  }
}

export function usable(file: AgentFile | BrokenFile): AgentFile {
  if (file.fault === undefined) return file;
  throw new Refusal('invalid', `the agent ${file.name} is broken: ${file.fault}`);
}

export function readAgentFiles(settings: Settings): Promise<(AgentFile | BrokenFile)[]> {
  return Promise.all(agentPaths(settings).map((place) => entryAt(place).parsed()));
}

/** Case-insensitive. The name is compared with the folder's listing and never joined into a path. */
export async function fileNamed(settings: Settings, name: string): Promise<AgentFile | BrokenFile | undefined> {
  const place = agentPaths(settings).find(([saved]) => saved.toLowerCase() === name.toLowerCase());
  return place && entryAt(place).parsed();
}

/** The file whose `chats` names `channel:id` most closely. In a tie the shorter name wins, so that a backup copy loses. */
export async function fileOfChat(settings: Settings, label: string): Promise<AgentFile | BrokenFile | undefined> {
  const places = agentPaths(settings).sort(([a], [b]) => a.length - b.length);
  let best: { file: AgentFile | BrokenFile; closeness: number } | undefined;
  for (const entry of places.map(entryAt)) {
    if (!entry.mayAnswer(label)) continue;
    const file = await entry.parsed();
    for (const pattern of file.chats.filter((each) => matchesPattern(each, label))) {
      const closeness = pattern === label ? Number.POSITIVE_INFINITY : pattern.replaceAll('*', '').length;
      if (!best || closeness > best.closeness) best = { file, closeness };
    }
  }
  return best?.file;
}
