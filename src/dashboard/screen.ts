/** The terminal, as the dashboard may use it. */
export interface Screen {
  columns: number;
  rows: number;
  quit(): void;
  /** Sends a sequence that draws nothing: the bell, a clipboard write, a notification. */
  writeRaw(sequence: string): void;
  /** Gives the ordinary terminal to a blocking task, such as an editor, then repaints. */
  handOver(task: () => void): void;
  /** Shows the terminal's cursor at a cell, counted from 0, or hides it. Absent where there is no real terminal. */
  placeCursor?(cell: { column: number; row: number } | undefined): void;
  /** Stops the process until the shell continues it. Absent where there is no real terminal. */
  suspend?(): void;
}
