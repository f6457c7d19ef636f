import { marksStamp, mergedMarks, readMarks, saveMarks } from '../../app/preferences/marks.ts';
import { readPreferences } from '../../app/preferences/preferences.ts';
import type { Marks, Preferences } from '../../app/preferences/schema.ts';
import type { Context } from '../../base/context.ts';

/** Preferences and read marks, which are kept on disk. An editor or another dashboard may change them at any time. */
export class SavedState {
  preferences: Preferences;
  marks: Marks;
  #hasUnsavedMarks: boolean;
  #storedPreferences: string;
  #storedMarks: number | undefined;

  constructor(context: Context) {
    this.preferences = readPreferences(context).preferences;
    this.#storedPreferences = JSON.stringify(this.preferences);
    this.#storedMarks = marksStamp(context);
    const marks = readMarks(context);
    this.marks = marks ?? { since: context.now(), read: {}, dismissed: {} };
    this.#hasUnsavedMarks = !marks;
  }

  /** Applies only files that have changed, so that an unsaved choice (as in a read-only dashboard) is not undone. */
  reread(context: Context): void {
    const { preferences, damage } = readPreferences(context);
    if (!damage && JSON.stringify(preferences) !== this.#storedPreferences) {
      this.#storedPreferences = JSON.stringify(preferences);
      this.preferences = preferences;
    }
    const stamp = marksStamp(context);
    if (stamp !== this.#storedMarks) this.marks = mergedMarks(this.marks, readMarks(context));
    this.#storedMarks = stamp;
  }

  mark(marks: Marks): void {
    this.marks = marks;
    this.#hasUnsavedMarks = true;
  }

  /** Never fails: losing marks costs a few "unread" dots, which is no reason to interrupt anyone. */
  async saveMarks(context: Context): Promise<void> {
    if (!this.#hasUnsavedMarks) return;
    this.#hasUnsavedMarks = false;
    await saveMarks(context, this.marks).catch(() => {});
  }
}
