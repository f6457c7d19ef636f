import type { Context } from '../base/context.ts';
import { Refusal } from '../base/refusal.ts';
import { type Skill, skillName } from './skill.ts';
import { loadSkills, skillFolders } from './skill-store.ts';

export function listSkills({ settings }: Context): { skills: Skill[]; folders: string[] } {
  return { skills: loadSkills(settings), folders: skillFolders(settings) };
}

export function readSkill({ settings }: Context, name: string): Skill {
  const skill = loadSkills(settings).find((each) => each.name === skillName(name));
  if (!skill) throw new Refusal('not_found', `No skill ${name}.`, 'See `arka skills list`.');
  return skill;
}
