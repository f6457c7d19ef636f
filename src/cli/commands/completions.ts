import { Refusal } from '../../base/refusal.ts';
import type { Command, Entry, Exit } from '../command.ts';
import { bashScript } from '../completions/bash.ts';
import { fishScript } from '../completions/fish.ts';
import { menusOf } from '../completions/menus.ts';
import { zshScript } from '../completions/zsh.ts';
import { print } from '../output.ts';

const SCRIPTS = new Map(Object.entries({ bash: bashScript, zsh: zshScript, fish: fishScript }));
const SHELLS = [...SCRIPTS.keys()].join('|');

export const completionsOf = (entries: Entry[]): Command => ({
  name: 'completions',
  summary: 'Print the shell completions for arka, arka-tui, subagent and heartbeat',
  args: [SHELLS],
  examples: [
    `echo 'eval "$(arka completions bash)"' >> ~/.bashrc`,
    `echo 'eval "$(arka completions zsh)"' >> ~/.zshrc`,
    'arka completions fish > ~/.config/fish/conf.d/arka-completions.fish',
  ],
  skipsMend: true,
  async run(call): Promise<Exit> {
    const script = SCRIPTS.get(call.arg(SHELLS).toLowerCase());
    if (!script) throw new Refusal('usage', `no completions for "${call.arg(SHELLS)}"`);
    print(script(await menusOf(entries)));
  },
});
