import type { GenericSchema } from 'valibot';
import { Refusal } from '../../base/refusal.ts';
import type { Settings } from '../../base/settings/settings.ts';
import type { ApprovalRequest, Grant } from '../../gates/approval.ts';
import type { ToolAccess } from '../engines/engine.ts';
import type { Workspace } from './workspace.ts';

/** What one run's tools work with. */
export interface ToolScope {
  settings: Settings;
  workspace: Workspace;
  access: ToolAccess;
  job: string;
  signal: AbortSignal;
}

export interface ToolResult {
  ok: boolean;
  /** A few words for the timeline, such as `14 commits`. */
  summary: string;
  /** What the model is given. The toolbox masks and bounds it. */
  output: string;
}

export interface Tool<Input = unknown> {
  name: string;
  description: string;
  /** An object schema that JSON Schema can express. */
  input: GenericSchema<unknown, Input>;
  /** Absent for a free tool. Otherwise the tool is offered only when this is granted or can be asked for. */
  grant?: Grant;
  /** A short line for the timeline, such as `read CHANGELOG.md`. */
  summary(input: Input): string;
  /** Whatever this throws goes to the model as a failed result, and the run goes on. */
  run(input: Input, scope: ToolScope): Promise<ToolResult>;
}

/** Infers the input's type from its schema. */
export function defineTool<Input>(tool: Tool<Input>): Tool {
  return tool;
}

/** Returns once the action is granted or approved. `request` is worked out only if the person must be asked. */
export async function requirePermission(
  { access, signal }: ToolScope,
  grant: Grant,
  request: () => Omit<ApprovalRequest, 'grant'>,
): Promise<void> {
  const allowed = access.allow.includes(grant) || (await access.approve?.({ grant, ...request() }));
  signal.throwIfAborted();
  if (!allowed) throw new Refusal('blocked', 'denied', 'The person said no. Do not try to reach it another way.');
}
