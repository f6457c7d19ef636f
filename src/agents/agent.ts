import * as v from 'valibot';

const programSchema = {
  /** The variable or the agent file that names the program. Error messages refer to it by this. */
  source: v.string(),
  /** Left out when it holds a key. It is then read from `source` each time that it runs. */
  command: v.optional(v.string()),
};

const engineSchema = v.variant('kind', [
  v.object({
    kind: v.literal('model'),
    /** In the order to try them. `variable` is the setting that a failure tells the user to change. */
    models: v.array(v.object({ provider: v.string(), model: v.string(), variable: v.string() })),
    fallsBack: v.boolean(),
  }),
  v.object({ kind: v.literal('command'), ...programSchema }),
  v.object({ kind: v.literal('acp'), ...programSchema, model: v.optional(v.string()) }),
  v.object({ kind: v.literal('fish') }),
]);

/** What answers. It is resolved once, passed down and stored on a run, so it is plain data and holds no key. */
export const agentSchema = v.object({
  /** Absent when the variables alone chose. */
  name: v.optional(v.string()),
  /** `command`, `fish agent`, `provider/model`, or an ACP agent's name. */
  label: v.string(),
  /** Why this one was chosen. */
  reason: v.string(),
  engine: engineSchema,
  instructions: v.optional(v.string()),
  /** The person's long-term notes, in their own chats. */
  memory: v.optional(v.string()),
  /** Set when it answers a guest: it gets no tools, and a program starts in an empty folder. */
  guest: v.optional(v.boolean()),
  /** The servers of mcp.json whose tools it has. */
  mcp: v.optional(v.array(v.string())),
  /** What its file grants. Absent unless the person started the work. */
  allow: v.optional(v.array(v.string())),
  /** The folder for a sub-agent that a chat or a routine starts. */
  cwd: v.optional(v.string()),
  isolate: v.optional(v.boolean()),
  /** In seconds. */
  timeout: v.optional(v.number()),
});

export type Agent = v.InferOutput<typeof agentSchema>;
export type EngineOf<Kind> = Extract<Agent['engine'], { kind: Kind }>;
export type ChosenEngine = Pick<Agent, 'label' | 'reason' | 'engine'>;

/** An agent and a model as a person names them, in options or on a chat. */
export interface AgentNames {
  agent?: string;
  model?: string;
}

/** Whether it reads messages that are sent while it works. */
export function takesMessages({ engine }: Agent): boolean {
  return engine.kind === 'model' || engine.kind === 'acp';
}

/** A warning for a plain program, which never asks for permission and so ignores grants. */
export function idleGrantsNote({ engine, label }: Agent): string | undefined {
  if (engine.kind === 'model' || engine.kind === 'acp') return undefined;
  return `The grants have no effect: Arka cannot approve or refuse what the ${label} engine does.`;
}
