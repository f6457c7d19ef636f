import type { Mouse, Point } from './input/mouse-reports.ts';

/** The terminal, as the dashboard may use it. */
export interface Screen {
  columns: number;
  rows: number;
  quit(): void;
  /** Sends an escape sequence that draws nothing: the bell, a clipboard write, a notification. */
  writeRaw(sequence: string): void;
  /** Restores the normal screen for a blocking task, such as an editor, then repaints. */
  handOver(task: () => void): void;
  /** Shows the terminal's cursor at a point, or hides it. */
  placeCursor(point: Point | undefined): void;
  setTitle(title: string): void;
  /** Turns mouse reporting on, and returns a function that unsubscribes. */
  watchMouse(listener: (mouse: Mouse) => void): () => void;
  /** Stops the process until the shell continues it, as Ctrl-Z does. */
  suspend(): void;
}
