import { EXIT_CODES } from '../../base/exit-codes.ts';
import { isRefusal } from '../../base/refusal.ts';
import { firstChars } from '../../base/text.ts';
import type { ApprovalRequest } from '../../gates/approval.ts';
import { obstacleOf, type Skill } from '../../skills/skill.ts';
import { listSkills, readSkill } from '../../skills/skill-store.ts';
import { askForApproval, canAsk } from '../approval-prompt.ts';
import { type Exit, type Group, JSON_OPTION } from '../command.ts';
import { print, printJson, warn } from '../output.ts';

const DESCRIPTION_CHARS = 160;

function skillLines(skill: Skill): string[] {
  const { name, version, description, gate_reason, triggers, fault } = skill;
  const cut = firstChars(description, DESCRIPTION_CHARS);
  const about = description && ` — ${cut}${cut === description ? '' : '…'}`;
  const details = [
    skill.damage ? skill.path : `${skill.type}  ${skill.source}`,
    triggers.length > 0 && `triggers: ${triggers.join(', ')}`,
    fault && fault !== gate_reason && `cannot start: ${fault}`,
  ];
  return [
    `  [${skill.enabled ? 'on ' : 'off'}] ${name} v${version}${about}${gate_reason && ` [gated: ${gate_reason}]`}`,
    ...details.flatMap((line) => (line ? `        ${line}` : [])),
  ];
}

/** A skill that is switched off is not expected to run, so it passes. */
function checkOf(skill: Skill): { name: string; enabled: boolean; ok: boolean; reason: string } {
  const reason = (skill.enabled && obstacleOf(skill)) || '';
  return { name: skill.name, enabled: skill.enabled, ok: reason === '', reason };
}

export const skills: Group = {
  fallback: 'list',
  commands: [
    {
      name: 'list',
      aliases: ['ls'],
      summary: 'List the skills, and why any is gated',
      options: JSON_OPTION,
      examples: ['arka skills list'],
      run(call): Exit {
        const { skills, folders } = listSkills(call.context);
        if (call.has('json')) return printJson(skills.map(({ text: _text, ...skill }) => skill));
        print(`Third-party skills (${skills.length}):`, skills.flatMap(skillLines));
        print(
          skills.length === 0 && `  None. A skill is a folder with a skill.json or SKILL.md in ${folders.join(' or ')}`,
        );
      },
    },
    {
      name: 'inspect',
      aliases: ['info'],
      summary: "Print a skill's merged manifest and the verdict of its gate, as JSON",
      args: ['NAME'],
      options: JSON_OPTION,
      examples: ['arka skills inspect weather'],
      run: (call): Exit => printJson(readSkill(call.context, call.arg('NAME'))),
    },
    {
      name: 'doctor',
      summary: 'Check every skill, and exit 1 if one that is on cannot run',
      options: JSON_OPTION,
      examples: ['arka skills doctor'],
      run(call): Exit {
        const checks = listSkills(call.context).skills.map(checkOf);
        const lines = checks.map(
          ({ name, enabled, ok, reason }) => `  ${name}: ${ok ? 'ok' : `blocked: ${reason}`}${enabled ? '' : ' (off)'}`,
        );
        if (call.has('json')) printJson(checks);
        else print(`Plugins checked: ${checks.length}`, lines);
        return checks.every(({ ok }) => ok) ? 0 : 1;
      },
    },
    {
      name: 'run',
      summary: 'Run a skill. Everything after its name goes to it untouched',
      args: ['NAME', '[ARGS...]'],
      passesOn: true,
      examples: ['arka skills run weather --days 3 Lisbon'],
      async run(call): Promise<Exit> {
        const { runSkill } = await import('../../skills/run-skill.ts');
        const confirm = async (request: ApprovalRequest): Promise<boolean | undefined> =>
          (await askForApproval(request))?.approved;
        const [name = '', ...args] = call.words;
        try {
          const { exitCode, text } = await runSkill(call.context, name, args, canAsk() ? confirm : undefined);
          print(text);
          return exitCode;
        } catch (error) {
          if (!isRefusal(error, 'blocked')) throw error;
          warn(`Skill blocked: ${error.message}`, error.hint);
          return EXIT_CODES.gated;
        }
      },
    },
  ],
};
