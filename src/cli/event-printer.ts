import type { RunEvent } from '../runs/record/run-events.ts';
import { stdout } from './output.ts';

const FAILURE_LINES = 40;
const PLAN_MARKS = { pending: ' ', in_progress: '>', completed: 'x' };

/** The last lines of a failed step's output, unless its summary already includes them. */
function outputTail(output: string, summary: string): string {
  const lines = summary.includes(output.trim()) ? [] : output.trim().split('\n').slice(-FAILURE_LINES);
  return lines.map((line) => `\n  ${line}`).join('');
}

function describe(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'start':
      return `[start] ${event.engine}${event.attempt > 1 ? `, attempt ${event.attempt}` : ''}`;
    case 'message':
      return `[you] ${event.text}`;
    case 'tool_call':
      return `[tool] ${event.summary}`;
    case 'tool_result':
      return `[${event.ok ? 'ok' : 'failed'}] ${event.summary}${event.ok ? '' : outputTail(event.output, event.summary)}`;
    case 'approval': {
      const where = event.state === 'asked' && event.folder ? ` (in ${event.folder})` : '';
      const more = event.detail || event.reason;
      return `[approval ${event.state}] ${event.summary}${where}${more ? `\n${more}` : ''}`;
    }
    case 'usage':
      return event.cost ? `[usage] $${event.cost.toFixed(4)}` : `[usage] ${event.input} tokens in, ${event.output} out`;
    case 'plan':
      return ['[plan]', ...event.steps.map(({ text, status }) => `  [${PLAN_MARKS[status]}] ${text}`)].join('\n');
    case 'retract':
      return '[note] That was reasoning, not the answer.';
    case 'note':
      return `[note] ${event.text}`;
    case 'end':
      return event.outcome ? `[${event.outcome}] ${event.error}` : '[done]';
    default:
      return undefined;
  }
}

/** Streams an engine's text to stdout, and prints each other event as a line on `steps`. */
export class EventPrinter {
  #midLine = false;
  /** We inserted a newline before a step, so skip the text's own next newline. */
  #endedEarly = false;

  constructor(private readonly steps: typeof stdout) {}

  print(event: RunEvent): void {
    if (event.type === 'text') {
      stdout.write(this.#endedEarly ? event.text.replace(/^\n/, '') : event.text);
      this.#endedEarly = false;
      this.#midLine = !event.text.endsWith('\n');
    } else if (event.type === 'stderr') {
      this.steps.write(event.text);
      if (this.steps === stdout) this.#midLine = !event.text.endsWith('\n');
    } else {
      const line = describe(event);
      if (line === undefined) return;
      this.endLine();
      this.steps.write(`${line}\n`);
    }
  }

  endLine(): void {
    if (this.#midLine) stdout.write('\n');
    this.#endedEarly ||= this.#midLine;
    this.#midLine = false;
  }
}
