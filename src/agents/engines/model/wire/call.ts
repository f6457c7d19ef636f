import type { LanguageModelV3FunctionTool, LanguageModelV3Prompt } from '@ai-sdk/provider';
import type { Candidate } from '../choose-model.ts';

/** What one request to a model carries. */
export interface Call {
  candidate: Candidate;
  apiKey: string | undefined;
  prompt: LanguageModelV3Prompt;
  tools: LanguageModelV3FunctionTool[];
}
