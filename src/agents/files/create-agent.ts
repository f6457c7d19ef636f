import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inFolder, PRIVATE_FILE } from '../../base/files/files.ts';
import { Refusal } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { agentsFolder, fileNamed } from './agent-store.ts';

const TEMPLATE = `---
# Every field is optional. Remove the # from those that you want, and write the instructions below the last ---.
# description: Answers customers
# model: anthropic:claude-sonnet-5-5   # or  command: "my-bot"  or  acp: "gemini --acp"
# chats: ["slack:support*"]            # the chats that it answers unless told otherwise
# mcp: [notes]                         # servers from mcp.json, as tools
# allow: [write, "shell:npm test"]     # needs no approval, in work that you start
# cwd: ~/shop                          # for sub-agents that a chat or a routine starts
# isolate: true
# timeout: 30m
---
`;

/** Writes a template in which every field is commented out, and returns its path. */
export async function createAgent(settings: Settings, name: string): Promise<string> {
  if (!/^[\p{L}\p{N}][\p{L}\p{M}\p{N}_-]{0,63}$/u.test(name) || name.toLowerCase() === 'readme') {
    throw new Refusal('invalid', `"${name}" cannot name an agent`, 'Use up to 64 letters, digits, - and _.');
  }
  const taken = await fileNamed(settings, name);
  if (taken) throw new Refusal('conflict', `the agent ${taken.name} already exists`, `Edit ${taken.path}.`);
  const folder = agentsFolder(settings);
  const path = join(folder, `${name}.md`);
  inFolder(folder, () => writeFileSync(path, TEMPLATE, { flag: 'wx', mode: PRIVATE_FILE }));
  return path;
}
