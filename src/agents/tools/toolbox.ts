import * as v from 'valibot';
import { explain, explainInFull, Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { firstChars, oneLine, randomId } from '../../base/text.ts';
import type { EngineRequest, ToolAccess } from '../engines/engine.ts';
import { gitTool } from './git-tool.ts';
import { BoundedText, OUTPUT_CHARS } from './output.ts';
import { listFilesTool, readFileTool } from './read-tools.ts';
import { searchTool } from './search-tool.ts';
import { shellTool } from './shell-tool.ts';
import { skillTools } from './skill-tools.ts';
import type { Tool, ToolResult, ToolScope } from './tool.ts';
import { Workspace } from './workspace.ts';
import { editFileTool, writeFileTool } from './write-tools.ts';

const SUMMARY_CHARS = 160;

function allTools(scope: ToolScope): Tool[] {
  return [
    readFileTool,
    listFilesTool,
    searchTool,
    gitTool,
    writeFileTool,
    editFileTool,
    shellTool,
    ...skillTools(scope),
  ];
}

export interface Toolbox {
  tools: Tool[];
  /** Runs one call and reports it as events. Throws only on an abort. Await each, so that approvals come singly. */
  call(name: string, input: unknown): Promise<ToolResult>;
}

export function openToolbox(
  settings: Settings,
  access: ToolAccess,
  { cwd, job, signal, emit }: Pick<EngineRequest, 'cwd' | 'job' | 'signal' | 'emit'>,
): Toolbox {
  const scope: ToolScope = { settings, access, job, signal, workspace: new Workspace(cwd, settings.paths) };
  const tools = allTools(scope).filter(({ grant }) => !grant || access.allow.includes(grant) || access.approve);
  const brief = (text: string): string => {
    const line = oneLine(masked(text, settings.secrets));
    return line.length > SUMMARY_CHARS ? `${firstChars(line, SUMMARY_CHARS - 1)}…` : line;
  };

  async function call(name: string, given: unknown): Promise<ToolResult> {
    signal.throwIfAborted();
    // Providers repeat their own ids from step to step, or send none.
    const id = randomId();
    const tool = tools.find((offered) => offered.name === name);
    const input = tool && v.safeParse(tool.input, withoutNulls(given));
    emit({ type: 'tool_call', id, name, summary: brief(tool && input?.success ? tool.summary(input.output) : name) });
    let result: ToolResult;
    try {
      if (!tool || !input)
        throw new Refusal('not_found', 'no such tool', `Use ${tools.map((each) => each.name).join(', ')}.`);
      if (!input.success) throw new Refusal('invalid', 'bad arguments', v.summarize(input.issues));
      result = await tool.run(input.output, scope);
    } catch (error) {
      signal.throwIfAborted();
      const { message } = explain(error);
      // A system error's hint is about Arka's own folders.
      result = {
        ok: false,
        summary: message,
        output: error instanceof Refusal ? explainInFull(error) : message,
      };
    }
    const whole = masked(result.output, settings.secrets) || '(nothing)';
    const output = whole.length > OUTPUT_CHARS ? String(new BoundedText().add(whole)) : whole;
    const shown = { ok: result.ok, summary: brief(result.summary), output };
    emit({ type: 'tool_result', id, ...shown });
    return shown;
  }

  return { tools, call };
}

/** Many models write null for an argument that they leave out. */
function withoutNulls(input: unknown): unknown {
  if (typeof input !== 'object' || input === null) return input;
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null));
}
