export const SKILL_TYPES = ['python', 'shell', 'command', 'fish', 'prompt'] as const;
export type SkillType = (typeof SKILL_TYPES)[number];

/**
 * The requirements of all of a manifest's metadata blocks. Each inner list is a choice, of which one item must hold.
 */
export interface Requirements {
  os: string[][];
  bins: string[];
  any_bins: string[][];
  env: string[];
  env_any: string[][];
  permissions: string[];
  /** Keys under `requires` that Arka has no check for. */
  unknown: string[];
}

export interface Manifest {
  name: string;
  description: string;
  version: string;
  author: string;
  type: SkillType;
  entry: string;
  enabled: boolean;
  triggers: string[];
  requires: Requirements;
}

export interface FoundSkill extends Manifest {
  /** The folder that it runs in. */
  path: string;
  /** The file that describes it: a manifest, SKILL.md, or the script itself. */
  source: string;
  /** What a `prompt` skill prints. */
  text?: string;
  /** Why its manifest cannot be read. */
  damage?: string;
}

export interface Skill extends FoundSkill {
  gate_ok: boolean;
  /** Empty when the gate passes. */
  gate_reason: string;
  /** Why it could not start, although its gate may pass: a missing script or interpreter. */
  fault?: string;
}

/** One spelling for `PDF Tools` and `pdf-tools`, and for an accent as macOS and Linux store it. */
export function skillName(written: string): string {
  return written.normalize('NFKC').trim().toLowerCase().replace(/\s+/g, '-');
}

/** Why a skill may not run now, or undefined when it may. */
export function obstacleOf(skill: Skill): string | undefined {
  return skill.gate_reason || (skill.enabled ? skill.fault : 'it is switched off');
}

/** The variables that a skill says it needs. */
export function declaredVariables({ requires }: Manifest): string[] {
  return [...requires.env, ...requires.env_any.flat()];
}
