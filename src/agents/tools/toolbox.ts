import * as v from 'valibot';
import { endJob } from '../../base/processes/process-tree.ts';
import { explain, explainInFull, Refusal } from '../../base/refusal.ts';
import { masked } from '../../base/secrets.ts';
import type { Settings } from '../../base/settings/settings.ts';
import { randomId } from '../../base/text.ts';
import { opens, Permissions } from '../../gates/permissions.ts';
import { Workspace } from './files/workspace.ts';
import { asMeant } from './loose-arguments.ts';
import { bounded, briefLine, OUTPUT_CHARS } from './output.ts';
import type { ToolAccess, ToolResult, ToolScope, ToolSet, ToolWork } from './tool.ts';

/** Its tools stay the same for as long as it is open, so that providers can cache them. */
export interface Toolbox extends ToolSet {
  /**
   * Runs one call and reports it as events. Its output has at most `maxChars`. Throws only on an abort. Await each
   * call, so that only one approval is pending at a time.
   */
  call(name: string, input: unknown, maxChars?: number): Promise<ToolResult>;
}

function failure(error: unknown): ToolResult {
  const { message } = explain(error);
  // A system error's hint is about Arka's own folders.
  return { ok: false, summary: message, output: error instanceof Refusal ? explainInFull(error) : message };
}

export async function openToolbox(settings: Settings, access: ToolAccess, work: ToolWork): Promise<Toolbox> {
  const { cwd, signal, emit } = work;
  const job = `${work.job}.tools`;
  const permissions = new Permissions(settings.security, access);
  const builtIn = access.ownOnly
    ? undefined
    : await (await import('./built-in-tools.ts')).openBuiltInTools(settings, access, { cwd, job, signal, emit });
  const tools = [...(builtIn?.tools ?? []), ...(access.own ?? [])].filter(
    ({ grant }) => !grant || access.approve || access.allow.some((each) => opens(each, grant)),
  );
  let hasProcesses = false;
  let workspace: Workspace | undefined;
  const brief = (text: string): string => briefLine(masked(text, settings.secrets));
  const scopeOf = (id: string, maxChars: number): ToolScope => ({
    settings,
    access,
    job,
    signal,
    maxChars,
    // Lazy, as a chat with only its own tools may have no folder.
    get workspace(): Workspace {
      workspace ??= new Workspace(cwd, settings.paths, access.isolation);
      return workspace;
    },
    async permit(intent): Promise<void> {
      const refusal = await permissions.refusalOf(intent);
      signal.throwIfAborted();
      if (refusal) throw refusal;
    },
    startsProcesses(): void {
      hasProcesses = true;
    },
    progress: (text) => emit({ type: 'tool_output', id, text }),
  });

  async function call(name: string, given: unknown, most: number = OUTPUT_CHARS): Promise<ToolResult> {
    signal.throwIfAborted();
    // Providers repeat their own ids from step to step, or send none.
    const id = randomId();
    const maxChars = Math.floor(most);
    const tool = tools.find((offered) => offered.name === name);
    const input = tool && v.safeParse(tool.input, asMeant(given, tool.schema));
    emit({ type: 'tool_call', id, name, summary: brief(tool && input?.success ? tool.summary(input.output) : name) });
    let result: ToolResult;
    try {
      if (!tool || !input)
        throw new Refusal('not_found', 'no such tool', `Use ${tools.map((each) => each.name).join(', ')}.`);
      if (!input.success) throw new Refusal('invalid', 'bad arguments', v.summarize(input.issues));
      result = await tool.run(input.output, scopeOf(id, maxChars));
    } catch (error) {
      signal.throwIfAborted();
      result = failure(error);
    }
    const shown = {
      ok: result.ok,
      summary: brief(result.summary),
      output: bounded(masked(result.output, settings.secrets) || '(nothing)', maxChars),
      ...(result.diff && { diff: bounded(masked(result.diff, settings.secrets), OUTPUT_CHARS) }),
    };
    emit({ type: 'tool_result', id, ...shown });
    return shown;
  }

  async function close(): Promise<void> {
    await builtIn?.close();
    if (hasProcesses) await endJob(job);
  }

  return { tools, call, close };
}
