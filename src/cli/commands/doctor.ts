import { type Diagnosis, diagnose } from '../../app/doctor/diagnose.ts';
import { plural } from '../../base/text.ts';
import { type Command, type Exit, JSON_OPTION } from '../command.ts';
import { section, table } from '../help.ts';
import { print, printJson } from '../output.ts';

function findingLines({ findings }: Diagnosis, severity: 'problem' | 'advice'): string[] {
  return findings
    .filter((finding) => finding.severity === severity)
    .flatMap(({ text, fixes }) => [
      `  ${severity === 'problem' ? '✗' : '·'} ${text}`,
      ...fixes.map((fix, index) => `    ${index === 0 ? 'fix:' : ' or:'} ${fix}`),
    ]);
}

function sandboxLines({ sandbox }: Diagnosis): string[] {
  if (!sandbox) return [];
  const { name, obstacle } = sandbox;
  if (!obstacle) return [`  ${name} works, so an isolated run's commands need no approval`];
  return [`  none (${name}: ${obstacle.cause}), so an isolated run asks before each command`, `  ${obstacle.wayOut}`];
}

function reportLines(diagnosis: Diagnosis): string[] {
  const { folders, settings_files, engines, coding_agents = [], fixed, findings } = diagnosis;
  const files = settings_files.length > 0 ? settings_files : [`none; the first would be ${folders?.config}/.env`];
  const engineRows = Object.entries(engines ?? {}).map(([work, { label, reason }]): [string, string] => [
    work === 'subagent' ? 'sub-agents' : work,
    `${label ?? 'none'} (${reason})`,
  ]);
  if (engines) engineRows.push(['coding agents', coding_agents.join(', ') || 'none found; see `arka agents`']);
  const problems = findings.filter(({ severity }) => severity === 'problem').length;
  return [
    ...section('Folders', table(Object.entries(folders ?? {}))),
    ...section('Settings files', folders ? files.map((file) => `  ${file}`) : []),
    ...section('Engines', table(engineRows)),
    ...section('Sandbox', sandboxLines(diagnosis)),
    ...section(
      'Done',
      fixed.map((line) => `  ✓ ${line}`),
    ),
    ...section('Advice', findingLines(diagnosis, 'advice')),
    ...section('Problems', findingLines(diagnosis, 'problem')),
    '',
    problems === 0 ? 'Nothing needs fixing.' : `${plural(problems, 'problem')} to fix.`,
  ].slice(1); // Without the blank line that precedes each section.
}

export const doctor: Command = {
  name: 'doctor',
  summary: 'Show the folders and the engine in use, and what needs fixing. Exits 1 if anything does',
  options: {
    fix: { help: 'Record lost runs, and set aside damaged sessions, runs and heartbeat; deletes nothing' },
    'merge-cache': { help: 'Move sub-agents, routines and history from a stranded cache folder into the one in use' },
    ...JSON_OPTION,
  },
  examples: ['arka doctor', 'arka doctor --fix', 'arka doctor --merge-cache'],
  skipsMend: true,
  async run(call): Promise<Exit> {
    const remedies = { fix: call.has('fix'), mergeCache: call.has('merge-cache') };
    const diagnosis = await diagnose({ ...process.env } as Record<string, string>, remedies);
    if (call.has('json')) printJson(diagnosis);
    else print(reportLines(diagnosis));
    return diagnosis.ok ? 0 : 1;
  },
};
