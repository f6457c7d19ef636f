import { explainInFull } from '../../../../base/refusal.ts';
import type { RunChanges } from '../../../../runs/isolation/changes.ts';
import type { Run } from '../../../../runs/run.ts';
import type { Reading } from '../../../pane.ts';
import type { Selection } from '../../../situation.ts';
import { selectedRun } from '../selected-run.ts';

/** The changes are read again only when this differs, so that a live run's diff does not shift under its reader. */
const stampOf = ({ id, attempt, phase, changes }: Run): string => `${id} ${attempt.number} ${phase} ${changes?.review}`;

/** A run's changes, which git works out while the page is already open. */
export class Review {
  changes: RunChanges | undefined;
  /** Says where an apply put the files that it left out. */
  kept: string | undefined;
  problem: string | undefined;
  readonly stamp: string;

  constructor(run: Run, reading: Reading) {
    this.stamp = stampOf(run);
    void this.#load(run, reading);
  }

  async #load({ id }: Run, { context, redraw }: Reading): Promise<void> {
    try {
      const { readChanges } = await import('../../../../runs/isolation/changes.ts');
      const { leftOutNote } = await import('../../../../runs/isolation/copy/left-out.ts');
      this.kept = leftOutNote(context, id);
      this.changes = await readChanges(context, id);
    } catch (error) {
      this.problem = explainInFull(error, '\n');
    }
    redraw();
  }
}

export function readReview(selection: Selection, reading: Reading): Review | undefined {
  const run = selectedRun(selection);
  const { previous } = reading;
  return run && (previous instanceof Review && previous.stamp === stampOf(run) ? previous : new Review(run, reading));
}
