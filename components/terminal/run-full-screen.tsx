import type { EventEmitter } from 'node:events';
import { Box, type Instance, render } from 'ink';
import type { ReactElement } from 'react';
import { ScreenProvider } from '../../hooks/use-screen.ts';
import type { Mouse } from '../../src/dashboard/input/mouse-reports.ts';
import type { Screen } from '../../src/dashboard/screen.ts';
import { Display } from './display.ts';
import { onHangUp } from './hang-up.ts';
import { Input } from './input.ts';

/**
 * Shows `element` on the whole terminal until it quits, a signal ends it or the terminal closes, and then restores
 * the terminal. Rejects with any error thrown meanwhile, in a render or not. Stdin and stdout must be a terminal.
 * `translate` rewrites each frame on its way out, and must keep every line's width.
 */
export async function runFullScreen(
  element: ReactElement,
  translate: (frame: string) => string = String,
): Promise<void> {
  const display = new Display(translate);
  const input = new Input();
  let ink: Instance | undefined;
  let isHandedOver = false;
  let quit = (): void => {};
  let fail = (_error: unknown): void => {};
  const ended = new Promise<void>((resolve, reject) => {
    quit = (): void => resolve();
    fail = reject;
  });

  function handOver(task: () => void): void {
    isHandedOver = true;
    display.leave();
    try {
      task();
    } finally {
      display.enter();
      display.paint();
      // Signals that came during the task are delivered in the event loop's next turn.
      setImmediate(() => setImmediate(() => (isHandedOver = false)));
    }
  }

  function suspend(): void {
    if (process.platform === 'win32') return;
    process.off('SIGTSTP', suspend);
    // The whole group stops, as it would outside raw mode: the shell may be waiting on a wrapper such as npx.
    handOver(() => process.kill(0, 'SIGTSTP'));
    process.on('SIGTSTP', suspend);
    // A stopped job is not told of a resize.
    process.kill(process.pid, 'SIGWINCH');
  }

  function interrupt(): void {
    // Ctrl-C in a task that has the terminal is meant for that task.
    if (!isHandedOver) quit();
  }

  function writeRaw(sequence: string): void {
    process.stdout.write(sequence);
  }

  function watchMouse(listener: (mouse: Mouse) => void): () => void {
    input.on('mouse', listener);
    display.reportMouse(true);
    return () => display.reportMouse(input.off('mouse', listener).listenerCount('mouse') > 0);
  }

  function tree(): ReactElement {
    const { columns, rows, placeCursor, setTitle } = display;
    const screen: Screen = { columns, rows, quit, writeRaw, handOver, suspend, placeCursor, setTitle, watchMouse };
    return (
      <ScreenProvider value={screen}>
        <Box width={columns} height={rows} flexDirection="column">
          {element}
        </Box>
      </ScreenProvider>
    );
  }

  function resize(): void {
    display.forgetScreen();
    ink?.rerender(tree());
    display.paint();
  }

  const listeners: [EventEmitter, string, () => void][] = [
    [process, 'SIGTERM', quit],
    [process, 'SIGQUIT', interrupt],
    [process, 'SIGINT', interrupt],
    [process, 'SIGTSTP', suspend],
    [process, 'exit', (): void => display.leave()],
    [process.stdout, 'resize', resize],
  ];
  for (const [emitter, event, listener] of listeners) emitter.on(event, listener);
  onHangUp(quit);
  // Unlike a listener, this comes before the program's own handler, whose message would go to the alternate screen.
  process.setUncaughtExceptionCaptureCallback(fail);

  try {
    display.enter();
    ink = render(tree(), {
      stdin: input as unknown as NodeJS.ReadStream,
      stdout: display as unknown as NodeJS.WriteStream,
      // In debug mode Ink hands over every frame whole and at once, with no cursor movement and no throttle.
      debug: true,
      interactive: true,
      isScreenReaderEnabled: false,
      exitOnCtrlC: false,
      patchConsole: false,
    });
    await Promise.race([ended, ink.waitUntilExit()]);
  } finally {
    display.leave();
    process.setUncaughtExceptionCaptureCallback(null);
    ink?.unmount();
    for (const [emitter, event, listener] of listeners) emitter.off(event, listener);
  }
}
