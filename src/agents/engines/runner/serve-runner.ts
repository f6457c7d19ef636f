import { keepHeapSmall } from '../../../base/processes/small-heap.ts';
import { explainInFull } from '../../../base/refusal.ts';
import { exitCodeOf } from '../engine.ts';
import { answerWithProgram, type Program, type ProgramRequest } from '../program-engine.ts';

/** A message from the server. Without `work`, it aborts the earlier order with that id. */
export interface Order {
  id: number;
  work?: { program: Program } & Omit<ProgramRequest, 'signal' | 'emit'>;
}

/** A message to the server. Without `text`, it is the last for its id. */
export interface Report {
  id: number;
  text?: string;
  failure?: { message: string; exitCode: number };
}

/** The runner's main function. If its server dies, it kills the programs that are still running. */
export function serveRunner(): void {
  process.title = 'arka worker runner';
  keepHeapSmall();
  const running = new Map<number, AbortController>();
  const report = (news: Report): unknown => process.send?.(news, () => {});
  process.on('disconnect', () => {
    for (const stop of running.values()) stop.abort();
  });
  process.on('message', async ({ id, work }: Order) => {
    if (!work) return running.get(id)?.abort();
    const stop = new AbortController();
    running.set(id, stop);
    // Only the answer goes back: a server shows no stderr, and a program could print it faster than it is read.
    const emit: ProgramRequest['emit'] = (event) => event.type === 'text' && report({ id, text: event.text });
    try {
      await answerWithProgram(work.program, { ...work, signal: stop.signal, emit });
      report({ id });
    } catch (error) {
      report({ id, failure: { message: explainInFull(error), exitCode: exitCodeOf(error) } });
    }
    running.delete(id);
  });
  process.send?.('ready', () => {});
}
