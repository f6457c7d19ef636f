import type { RunEvent } from '../runs/record/run-events.ts';
import { stderr, stdout } from './output.ts';

const FAILURE_LINES = 40;
const PLAN_MARKS = { pending: ' ', in_progress: '>', completed: 'x' };

/** What a failed step printed last, unless its summary has said it all. */
function endOf(output: string, summary: string): string {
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
      return `[${event.ok ? 'ok' : 'failed'}] ${event.summary}${event.ok ? '' : endOf(event.output, event.summary)}`;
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

/** Prints an engine's words to stdout as they are, and each other event as a line of its own to `steps`. */
export class EventPrinter {
  #midLine = false;
  /** A line was ended here for a step's sake, so the text's own next newline has been printed already. */
  #endedEarly = false;

  constructor(private readonly steps: typeof stdout) {}

  print(event: RunEvent): void {
    if (event.type === 'text' || event.type === 'stderr') {
      const channel = event.type === 'text' ? stdout : this.steps;
      const text = this.#endedEarly && event.type === 'text' ? event.text.replace(/^\n/, '') : event.text;
      channel.write(text);
      if (event.type === 'text') this.#endedEarly = false;
      if (channel !== stderr) this.#midLine = !event.text.endsWith('\n');
      return;
    }
    const line = describe(event);
    if (line === undefined) return;
    this.endLine();
    this.steps.write(`${line}\n`);
  }

  endLine(): void {
    if (this.#midLine) stdout.write('\n');
    this.#endedEarly ||= this.#midLine;
    this.#midLine = false;
  }
}
