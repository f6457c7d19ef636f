/** What an engine reports as it works. */
export type EngineEvent =
  | { type: 'text'; text: string }
  | { type: 'stderr'; text: string }
  | { type: 'tool_call'; id: string; name: string; summary: string }
  /** Some of what a call prints while it runs. Its result replaces these. */
  | { type: 'tool_output'; id: string; text: string }
  /** `summary` is a few words for the timeline, `output` what the model was given, and `diff` what was changed. */
  | { type: 'tool_result'; id: string; ok: boolean; summary: string; output: string; diff?: string }
  /** Tokens that one step used. */
  | { type: 'usage'; input: number; output: number }
  /** Something that the person should know, such as a retry. */
  | { type: 'note'; text: string };

export interface Message {
  role: string;
  text: string;
}
