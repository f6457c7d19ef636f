/** What an engine reports as it works. */
export type EngineEvent =
  | { type: 'text'; text: string }
  | { type: 'stderr'; text: string }
  | { type: 'tool_call'; id: string; name: string; summary: string }
  /** `summary` is a few words for the timeline; `output` is what the model was given. */
  | { type: 'tool_result'; id: string; ok: boolean; summary: string; output: string }
  /** Tokens that one step used. */
  | { type: 'usage'; input: number; output: number }
  /** Something that the person should know, such as a retry. */
  | { type: 'note'; text: string };

export interface Message {
  role: string;
  text: string;
}
