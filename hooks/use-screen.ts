import { createContext, use } from 'react';

export interface Screen {
  columns: number;
  rows: number;
  quit(): void;
  /** Sends a sequence that draws nothing: the bell, a clipboard write, a notification. */
  writeRaw(sequence: string): void;
  /** Gives the ordinary terminal to a blocking task, such as an editor, then repaints. */
  handOver(task: () => void): void;
  /** Stops the process until the shell continues it. Absent where there is no real terminal. */
  suspend?(): void;
}

const ScreenContext = createContext<Screen | undefined>(undefined);

export const ScreenProvider = ScreenContext.Provider;

export function useScreen(): Screen {
  const screen = use(ScreenContext);
  if (!screen) throw new Error('useScreen needs runFullScreen or a ScreenProvider above it');
  return screen;
}
