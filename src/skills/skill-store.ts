import { existsSync } from 'node:fs';
import { delimiter, join, resolve } from 'node:path';
import type { Context } from '../base/context.ts';
import { isProgram } from '../base/processes/programs.ts';
import { explain, Refusal } from '../base/refusal.ts';
import { type Env, expandPath } from '../base/settings/paths.ts';
import type { Settings } from '../base/settings/settings.ts';
import { skillsIn } from './find-skills.ts';
import type { FoundSkill, Skill } from './skill.ts';
import { skillName } from './skill.ts';
import { scriptOf, skillCommand } from './skill-command.ts';
import { type Machine, triggerConflicts, unmetRequirement } from './skill-gates.ts';

const DEFAULT_PERMISSIONS = 'read,write,network,shell';

/** In search order. Of two skills with one name, the later wins. */
function skillFolders({ env, paths, variables }: Settings): string[] {
  const folders = [
    ...(variables.text('SKILLS_PATH') ?? '').split(delimiter).map((folder) => folder.trim()),
    join(paths.config, 'skills'),
    env.INSTALL_HOME && join(env.INSTALL_HOME, 'skills'),
    join(paths.home, '.local/share/arka/skills'),
  ];
  return folders.flatMap((folder) => (folder ? expandPath(folder, env) : []));
}

function machineFor(skill: FoundSkill, { variables }: Settings, env: Env): Machine {
  const permissions = variables.text('SKILL_PERMISSIONS') ?? DEFAULT_PERMISSIONS;
  const foldersFor = (name: string): string[] => (name.includes('/') ? ['.'] : (env.PATH ?? '').split(delimiter));
  return {
    os: process.platform,
    permissions: permissions.toLowerCase().split(/[\s,]+/),
    hasProgram: (name) => foldersFor(name).some((folder) => isProgram(resolve(skill.path, folder, name))),
    hasVariable: (name) => Object.hasOwn(env, name),
  };
}

function faultOf(skill: FoundSkill, machine: Machine): string | undefined {
  try {
    const command = skillCommand(skill, []);
    if (!command) return skill.text ? undefined : 'it has no text to print';
    const script = scriptOf(skill);
    if (script && !existsSync(script)) return `missing entry: ${skill.entry}`;
    return machine.hasProgram(command.file) ? undefined : `missing binary: ${command.file}`;
  } catch (error) {
    return explain(error).message;
  }
}

/** Every skill, by name, with its gate judged now. `envFor` gives the variables that a skill would run with. */
export function loadSkills(settings: Settings, envFor: (skill: FoundSkill) => Env = () => settings.env): Skill[] {
  const all = skillFolders(settings).flatMap(skillsIn);
  const found = [...new Map(all.map((skill) => [skill.name, skill])).values()];
  const conflicts = triggerConflicts(found);
  return found
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .map((skill) => {
      const machine = machineFor(skill, settings, envFor(skill));
      const reason = skill.damage ?? conflicts.get(skill) ?? unmetRequirement(skill, machine) ?? '';
      const fault = skill.damage ? undefined : faultOf(skill, machine);
      return { ...skill, gate_ok: reason === '', gate_reason: reason, fault };
    });
}

export function listSkills({ settings }: Context): { skills: Skill[]; folders: string[] } {
  return { skills: loadSkills(settings), folders: skillFolders(settings) };
}

export function readSkill({ settings }: Context, name: string): Skill {
  const skill = loadSkills(settings).find((each) => each.name === skillName(name));
  if (!skill) throw new Refusal('not_found', `No skill ${name}.`, 'See `arka skills list`.');
  return skill;
}
