/** The tokens that one request used. The first release logged only `input` and `output`. */
export interface UsageEvent {
  type: 'usage';
  /** All of the prompt, with what was read from a cache or written to one. */
  input: number;
  output: number;
  cached?: number;
  cacheWritten?: number;
  /** How many requests the counts cover, for a coding agent's turn. */
  requests?: number;
  provider?: string;
  /** The model that answered, as its provider names it. After a fallback or an alias, it differs from the request's. */
  model?: string;
  /** Whether it ran on the user's own hardware. */
  local?: boolean;
  /** In US dollars, as reported by a coding agent. It adds to earlier events' costs, and replaces any price lookup. */
  cost?: number;
}

/** What an engine reports as it works. */
export type EngineEvent =
  | { type: 'text'; text: string }
  /** Takes back this text from the end of the answer, since it turned out to be reasoning. */
  | { type: 'retract'; text: string }
  | { type: 'stderr'; text: string }
  | { type: 'tool_call'; id: string; name: string; summary: string }
  /** Some of what a call prints while it runs. Its result replaces these. */
  | { type: 'tool_output'; id: string; text: string }
  /** `summary` is a few words for the timeline, `output` what the model was given, and `diff` what was changed. */
  | { type: 'tool_result'; id: string; ok: boolean; summary: string; output: string; diff?: string }
  | UsageEvent
  /** All of a coding agent's plan, each time that it changes. */
  | { type: 'plan'; steps: { text: string; status: 'pending' | 'in_progress' | 'completed' }[] }
  /** A coding agent has begun a session of its own, which a later attempt can load. */
  | { type: 'session'; id: string }
  /** How many tokens a run's last request took, and how many its model takes, if that is known. */
  | { type: 'context'; used: number; window?: number }
  /** Something that the person should know, such as a retry. One that `warns` must not be overlooked. */
  | { type: 'note'; text: string; warns?: boolean };

export interface Message {
  role: string;
  text: string;
}
