import type { Grant } from '../../gates/approval.ts';

/** What `<config>/agents/NAME.md` says. */
export interface AgentFile {
  name: string;
  path: string;
  description?: string;
  model?: string;
  command?: string;
  acp?: string;
  /** Patterns such as `slack:support*`. */
  chats: string[];
  mcp: string[];
  allow: Grant[];
  cwd?: string;
  isolate?: boolean;
  /** In seconds. */
  timeout?: number;
  instructions: string;
  /** Warnings about what was ignored, such as another program's fields. */
  notes: string[];
  fault?: undefined;
}

export interface BrokenFile {
  name: string;
  path: string;
  /** The patterns that could be salvaged, so that those chats fail instead of going to another agent. */
  chats: string[];
  /** `PATH:LINE: cause`. */
  fault: string;
}

/** A channel alone stands for all its chats. */
export function chatPattern(written: string): string {
  const [channel = '', ...id] = written.split(':');
  return `${channel.trim().toLowerCase()}:${id.length > 0 ? id.join(':').trim() : '*'}`;
}

/** `*` stands for any text. */
export function matchesPattern(pattern: string, text: string): boolean {
  const [first = '', ...pieces] = pattern.split('*');
  const last = pieces.pop();
  if (last === undefined) return text === first;
  if (!text.startsWith(first)) return false;
  let from = first.length;
  for (const piece of pieces) {
    const at = text.indexOf(piece, from);
    if (at < 0) return false;
    from = at + piece.length;
  }
  return text.slice(from).endsWith(last);
}
