import { Refusal } from '../../domain/refusal.ts';
import type { Skill } from '../../domain/skill.ts';
import { loadSkills, skillFolders } from '../../system/skill-store.ts';
import type { Context } from '../context.ts';

export function listSkills({ settings }: Context): { skills: Skill[]; folders: string[] } {
  return { skills: loadSkills(settings), folders: skillFolders(settings) };
}

export function readSkill({ settings }: Context, name: string): Skill {
  const skill = loadSkills(settings).find((each) => each.name === name.trim().toLowerCase());
  if (!skill) throw new Refusal('not_found', `No skill ${name}.`, 'See `arka skills list`.');
  return skill;
}
