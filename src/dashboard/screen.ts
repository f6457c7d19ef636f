import type { Mouse, Point } from './input/mouse-reports.ts';

/** The terminal, as the dashboard may use it. What is optional is absent where there is no real terminal. */
export interface Screen {
  columns: number;
  rows: number;
  quit(): void;
  /** Sends a sequence that draws nothing: the bell, a clipboard write, a notification. */
  writeRaw(sequence: string): void;
  /** Gives the ordinary terminal to a blocking task, such as an editor, then repaints. */
  handOver(task: () => void): void;
  /** Shows the terminal's cursor at a point, or hides it. */
  placeCursor?(point: Point | undefined): void;
  setTitle?(title: string): void;
  /** Has the terminal report the mouse, until the result is called. */
  watchMouse?(listener: (mouse: Mouse) => void): () => void;
  /** Stops the process until the shell continues it. */
  suspend?(): void;
}
