import * as v from 'valibot';
import { Refusal } from '../../base/refusal.ts';
import { WEBHOOK_TOKENS } from '../../base/secrets.ts';
import type { Env } from '../../base/settings/paths.ts';
import { loadSettings, type Settings } from '../../base/settings/settings.ts';
import { firstChars } from '../../base/text.ts';
import { declaredVariables, type FoundSkill, obstacleOf, type Skill } from '../../skills/skill.ts';
import { skillCommand } from '../../skills/skill-command.ts';
import { loadSkills } from '../../skills/skill-store.ts';
import { keyVariablesOf, PROVIDERS } from '../engines/model/providers.ts';
import { runCommand, toolEnvironment } from './run-command.ts';
import { defineTool, type Tool, type ToolResult, type ToolScope } from './tool.ts';

/** The list costs tokens at every step, so skills past this many are listed by name alone. */
const SKILLS_DESCRIBED = 100;
const DESCRIPTION_CHARS = 400;

const WITHHELD = new Set([...WEBHOOK_TOKENS, ...PROVIDERS.flatMap(keyVariablesOf)]);

/** The variables that a skill declares, its own keys among them. A provider's key is never one. */
function ownVariables({ env }: Settings, skill: FoundSkill): Env {
  const names = declaredVariables(skill).filter((name) => !WITHHELD.has(name.replace(/(S|_\d+)$/, '')));
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name)));
}

/** The skills, gated on the variables that each would get when run as a tool. */
function skillsFor(settings: Settings): Skill[] {
  const shared = toolEnvironment(settings);
  return loadSkills(settings, (skill) => ({ ...shared, ...ownVariables(settings, skill) }));
}

/** Reads the manifests and settings anew: either may have changed since the run began. */
function passingSkill({ processEnv }: Settings, name: string): Skill {
  const skill = skillsFor(loadSettings(processEnv)).find((each) => each.name === name);
  if (!skill) throw new Refusal('not_found', `there is no skill ${name}`);
  const obstacle = obstacleOf(skill);
  if (obstacle) throw new Refusal('blocked', `gated: ${obstacle}`);
  return skill;
}

async function runSkill(name: string, args: string[], given: ToolScope): Promise<ToolResult> {
  const { settings } = given;
  const skill = passingSkill(settings, name);
  // An approval can wait for hours, so the gate is judged once more after a yes.
  const permit: ToolScope['permit'] = async (intent) => {
    await given.permit(intent);
    passingSkill(settings, name);
  };
  const scope = { ...given, permit };
  const command = skillCommand(skill, args);
  if (!command) {
    await permit({ grant: 'shell', summary: `use the skill ${name}`, detail: skill.source, folder: skill.path });
    return { ok: true, summary: 'instructions', output: `From the skill in ${skill.path}:\n\n${skill.text}` };
  }
  const { line, file, args: words } = command;
  const env = { ...ownVariables(settings, skill), PWD: skill.path };
  return runCommand(scope, {
    line,
    summary: `run the skill ${name}`,
    program: { file, args: words },
    cwd: skill.path,
    env,
  });
}

/** One tool that runs any skill whose gate passes, or no tool when there is no such skill. */
export function skillTools(settings: Settings): Tool[] {
  const offered = skillsFor(settings).filter((skill) => !obstacleOf(skill));
  if (offered.length === 0) return [];
  const lines = offered.map(({ name, description }, index) =>
    description && index < SKILLS_DESCRIBED ? `- ${name}: ${firstChars(description, DESCRIPTION_CHARS)}` : `- ${name}`,
  );
  return [
    defineTool({
      name: 'skill',
      description: `Run one of the person's skills. It runs in its own folder, so give it absolute paths. The person may be asked first.\n${lines.join('\n')}`,
      grant: 'shell',
      input: v.object({ name: v.string(), args: v.optional(v.array(v.string())) }),
      summary: ({ name, args = [] }) => ['skill', name, ...args].join(' '),
      run: ({ name, args = [] }, scope) => runSkill(name, args, scope),
    }),
  ];
}
