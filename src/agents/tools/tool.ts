import { toJsonSchema } from '@valibot/to-json-schema';
import type { GenericSchema } from 'valibot';
import type { Settings } from '../../base/settings/settings.ts';
import type { Authority, Grant } from '../../gates/approval.ts';
import type { Intent } from '../../gates/permissions.ts';
import type { EngineEvent } from '../events.ts';
import type { Isolation } from '../sandbox/sandbox.ts';
import type { Workspace } from './files/workspace.ts';

/** A file tool is about to change a file. `before` is undefined for a new one. */
export interface FileChange {
  /** Absolute, with no links in it. */
  path: string;
  before: Buffer | undefined;
  after: Buffer;
}

/** What a model may do besides talk. */
export interface ToolAccess extends Authority {
  /** The caller's own tools. */
  own?: readonly Tool[];
  /** Leaves out the file, git, shell, skill and MCP tools. */
  ownOnly?: boolean;
  /** Names of servers in mcp.json. */
  mcp?: readonly string[];
  isolation?: Isolation;
  /** Called just before the write, so that a crash leaves no change unrecorded. If it throws, nothing is written. */
  onFileChange?(change: FileChange): void;
}

/** The work that the tools are opened for. */
export interface ToolWork {
  cwd: string;
  job: string;
  signal: AbortSignal;
  emit(event: EngineEvent): void;
}

export interface ToolSet {
  tools: Tool[];
  /** Ends what the tools have started. */
  close(): Promise<void>;
}

/** What one call works with. */
export interface ToolScope {
  settings: Settings;
  workspace: Workspace;
  access: ToolAccess;
  job: string;
  signal: AbortSignal;
  /**
   * The limit on the output. The toolbox cuts the middle of a longer one, so a tool that can cut better does so itself.
   */
  maxChars: number;
  /** Returns once the intent is granted or approved, and throws a Refusal otherwise. */
  permit(intent: Intent): Promise<void>;
  /** Call it before starting a process, so that the toolbox ends it when it closes. */
  startsProcesses(): void;
  /** Shows masked output to the person while the call runs. */
  progress(text: string): void;
}

export interface ToolResult {
  ok: boolean;
  /** A few words for the timeline, such as `14 commits`. */
  summary: string;
  /** What the model is given. The toolbox masks and bounds it. */
  output: string;
  /** What it changed, for the person. */
  diff?: string;
}

export type JsonSchema = Record<string, unknown>;

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** What the model is told about the input. */
  schema: JsonSchema;
  /** Checks the input before `summary` and `run` see it. */
  input: GenericSchema<unknown, Input>;
  /** If set, the tool is offered only when this is granted or someone can be asked for it. */
  grant?: Grant;
  /** A short line for the timeline, such as `read CHANGELOG.md`. */
  summary(input: Input): string;
  /** Whatever this throws goes to the model as a failed result, and the run goes on. */
  run(input: Input, scope: ToolScope): Promise<ToolResult>;
}

/** Infers the input's type, and its JSON Schema, from `input`. */
export function defineTool<Input>(tool: Omit<Tool<Input>, 'schema'>): Tool {
  const { $schema: _dialect, ...schema } = toJsonSchema(tool.input, { errorMode: 'ignore' });
  return { ...tool, schema };
}
