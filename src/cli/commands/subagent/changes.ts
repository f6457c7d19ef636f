import { plural } from '../../../base/text.ts';
import type { ChangedFile } from '../../../runs/isolation/file-changes.ts';
import { type Changes, changesLabel, isActive, type Run } from '../../../runs/run.ts';
import type { Call } from '../../call.ts';
import { type Command, type Exit, JSON_OPTION } from '../../command.ts';
import { print, printJson, warn } from '../../output.ts';

/** A file name may contain a newline, and must not look like two files. */
const nameOf = (path: string): string => (/[\n\t]/.test(path) ? JSON.stringify(path) : path);

function statLine(file: ChangedFile): string {
  const name = file.from ? `${nameOf(file.from)} → ${nameOf(file.path)}` : nameOf(file.path);
  return `${file.kind.padEnd(8)} ${(file.binary ? 'binary' : changesLabel(file)).padEnd(11)} ${name}`;
}

const totals = (counts: Omit<Changes, 'review'>): string => `${plural(counts.files, 'file')}, ${changesLabel(counts)}`;

function printDone(verb: string, { id, changes }: Run, where = ''): void {
  print(`${verb} the changes of sub-agent ${id}${where}${changes ? `: ${totals(changes)}` : ''}`);
}

async function keptNote({ context }: Call, { id }: Run): Promise<string | undefined> {
  return (await import('../../../runs/isolation/copy/left-out.ts')).leftOutNote(context, id);
}

export const CHANGES_COMMANDS: Command[] = [
  {
    name: 'diff',
    summary: 'Print what a run has changed, in its copy or with its file tools',
    args: ['ID'],
    options: { stat: { help: 'Only name the files, with their counts of lines' }, ...JSON_OPTION },
    examples: ['subagent diff 3f9a1c', 'subagent diff 3f9a1c --stat'],
    async run(call): Promise<Exit> {
      const { readChanges, reviewWords } = await import('../../../runs/isolation/changes.ts');
      const { countsOf } = await import('../../../runs/isolation/file-changes.ts');
      const { run, files, leftOut, copy } = await readChanges(call.context, call.arg('ID'));
      if (call.has('json'))
        return printJson({ id: run.id, review: run.changes?.review, files, left_out: leftOut, copy });
      if (call.has('stat')) print(files.map(statLine), files.length > 0 && totals(countsOf(files)));
      else print(files.map(({ diff }) => diff));
      const reviewed = run.changes?.review !== 'pending' && run.changes;
      warn(
        leftOut.map((what) => `Left out: ${what}`),
        leftOut.length > 0 && `For now, what is left out is in ${copy}`,
        await keptNote(call, run),
        isActive(run) && `Sub-agent ${run.id} has not ended, so this may not be all.`,
        reviewed ? `Its changes were ${reviewWords(reviewed)}.` : files.length === 0 && 'No changes on record.',
        !run.isolation && 'It worked in place, so only what its file tools changed is on record.',
      );
    },
  },
  {
    name: 'apply',
    summary: "Merge an isolated run's changes into your working files, all or none",
    args: ['ID'],
    options: { branch: { value: 'NAME', help: 'Commit them to this new branch instead, and leave your files alone' } },
    examples: ['subagent apply 3f9a1c', 'subagent apply 3f9a1c --branch retry-client'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const { applyChanges } = await import('../../../runs/isolation/apply-changes.ts');
      const branch = call.option('branch');
      const run = await applyChanges(call.context, call.arg('ID'), { branch });
      if (branch) printDone('Put', run, ` on the branch ${branch}`);
      else printDone('Applied', run, ` to ${run.isolation?.top}`);
      warn(await keptNote(call, run));
    },
  },
  {
    name: 'discard',
    summary: "Drop an isolated run's changes, or take back those of a run's file tools",
    args: ['ID'],
    examples: ['subagent discard 3f9a1c'],
    personOnly: true,
    async run(call): Promise<Exit> {
      const { discardChanges } = await import('../../../runs/isolation/discard-changes.ts');
      const run = await discardChanges(call.context, call.arg('ID'));
      printDone(run.isolation ? 'Discarded' : 'Took back', run);
    },
  },
];
