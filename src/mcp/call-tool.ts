import type { CallToolResult, StandardSchemaWithJSON } from '@modelcontextprotocol/server';
import { toStandardJsonSchema } from '@valibot/to-json-schema';
import * as v from 'valibot';
import { mend } from '../app/mend.ts';
import { type Context, reloadContext } from '../base/context.ts';
import { explainInFull, Refusal } from '../base/refusal.ts';
import { masked } from '../base/secrets.ts';
import type { Handler, McpCall, McpTool } from './tool.ts';

type Args = Record<string, unknown>;

/** No action reads these. They are refused instead of ignored, so that a client cannot think they took effect. */
const GRANTING_ARGUMENTS = ['allow', 'approve', 'command'];

/** Models and scripts often put quotes around a number or a flag. */
function unquoted(schema: v.GenericSchema | undefined, value: unknown): unknown {
  const isQuoted = typeof value === 'string' && /^(true|false|(0|[1-9]\d*)(\.\d+)?)$/i.test(value);
  return isQuoted && schema && !v.is(schema, value) ? JSON.parse(String(value).toLowerCase()) : value;
}

/** Models often send null for an argument that they mean to leave out. */
function normalisedArgs({ fields }: McpTool, input: unknown): Args {
  const schemas = new Map(Object.entries(fields));
  const given = Object.entries(input ?? {}).filter(([, value]) => value !== null);
  const { action, ...rest } = Object.fromEntries(
    given.map(([name, value]) => [name, unquoted(schemas.get(name), value)]),
  );
  return { ...rest, action: typeof action === 'string' ? action.trim().toLowerCase() || undefined : action };
}

export function inputSchemaOf(tool: McpTool): StandardSchemaWithJSON<Args> {
  const names = Object.keys(tool.actions);
  const unknown = ({ received }: v.PicklistIssue): string => `unknown action ${received}; use ${names.join(', ')}`;
  const action = v.optional(v.picklist(names, unknown), names[0]);
  const standard = toStandardJsonSchema(v.looseObject({ action, ...tool.fields }))['~standard'];
  return { '~standard': { ...standard, validate: (input) => standard.validate(normalisedArgs(tool, input)) } };
}

/** Returns the result as the first content block and any notes as a second, both with secrets masked. */
export async function callTool(
  startContext: Context,
  tool: McpTool,
  args: Args,
  flow: Pick<McpCall<Args>, 'abandoned' | 'stepAside'>,
): Promise<CallToolResult> {
  let context = startContext;
  const blocks = (...texts: string[]): CallToolResult['content'] =>
    texts.map((text) => ({ type: 'text', text: masked(text, context.settings.secrets) }));
  const notes: string[] = [];
  const note = (remark: string | undefined | false): void => void (remark && notes.push(remark));
  const need = (name: string): string => {
    const text = String(args[name] ?? '');
    if (text.trim() === '') throw new Refusal('usage', `${name} is required for ${args.action}`);
    return text;
  };
  try {
    context = reloadContext(startContext);
    const granting = GRANTING_ARGUMENTS.find((name) => args[name]);
    if (granting) throw new Refusal('blocked', `${granting} is not accepted: nothing sent over MCP can grant a tool`);
    await mend(context);
    const action = tool.actions[String(args.action)] as Handler<Args>;
    const result = await action({ context, args, need, note, ...flow });
    const text = typeof result === 'string' ? result : JSON.stringify(result, null, 2);
    return { content: notes.length > 0 ? blocks(text, notes.join('\n')) : blocks(text) };
  } catch (error) {
    return { content: blocks(explainInFull(error, '\n')), isError: true };
  }
}
