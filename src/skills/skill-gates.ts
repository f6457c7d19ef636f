import type { FoundSkill, Manifest } from './skill.ts';

/** What a skill's requirements are checked against. */
export interface Machine {
  os: string;
  permissions: string[];
  hasProgram(name: string): boolean;
  hasVariable(name: string): boolean;
}

const CONFLICTS_SHOWN = 3;

/** The first requirement that is not met, in Python Arka's order and words. */
export function unmetRequirement({ requires }: Manifest, machine: Machine): string | undefined {
  const os = requires.os.find((names) => !names.includes(machine.os));
  if (os) return `os gate (${machine.os} not in ${os.join(', ')})`;
  const program = requires.bins.find((name) => !machine.hasProgram(name));
  if (program) return `missing binary: ${program}`;
  const programs = requires.any_bins.find((names) => !names.some(machine.hasProgram));
  if (programs) return `needs one of: ${programs.join(', ')}`;
  const variable = requires.env.find((name) => !machine.hasVariable(name));
  if (variable) return `missing env: ${variable}`;
  const variables = requires.env_any.find((names) => !names.some(machine.hasVariable));
  if (variables) return `missing env_any: ${variables.join(', ')}`;
  const permission = requires.permissions.find((name) => !machine.permissions.includes(name));
  if (permission) return `permission not allowed: ${permission}`;
  return requires.unknown.length > 0 ? `unknown requirement: ${requires.unknown.join(', ')}` : undefined;
}

/** A reason for each skill that shares a trigger. One that is off or unreadable takes no part. */
export function triggerConflicts(skills: FoundSkill[]): Map<FoundSkill, string> {
  const rivals = skills.filter((skill) => skill.enabled && !skill.damage);
  const triggersOf = (skill: FoundSkill): string[] => [
    ...new Set([skill.name.replaceAll('_', ' '), ...skill.triggers]),
  ];
  const uses = new Map<string, number>();
  for (const trigger of rivals.flatMap(triggersOf)) uses.set(trigger, (uses.get(trigger) ?? 0) + 1);
  const conflicts = new Map<FoundSkill, string>();
  for (const skill of rivals) {
    const shared = triggersOf(skill).filter((trigger) => uses.get(trigger) !== 1);
    if (shared.length > 0)
      conflicts.set(skill, `trigger conflict: ${shared.sort().slice(0, CONFLICTS_SHOWN).join(', ')}`);
  }
  return conflicts;
}
