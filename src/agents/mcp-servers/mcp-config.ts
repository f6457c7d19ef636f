import * as v from 'valibot';
import { publicCommand, publicUrl } from '../../base/processes/process-secrets.ts';
import { masked } from '../../base/secrets.ts';
import { firstChars } from '../../base/text.ts';

const TARGET_CHARS = 240;

const text = v.fallback(v.string(), '');
const word = v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String));
const words = v.fallback(v.record(v.string(), v.fallback(word, '')), {});

/** Never fails, as Python Arka lists every server whatever its entry holds. */
const entrySchema = v.pipe(
  v.fallback(v.looseObject({}), {}),
  v.object({
    type: text,
    url: text,
    headers: words,
    command: text,
    args: v.fallback(v.array(word), []),
    cwd: text,
    env: words,
    envFile: text,
    disabled: v.fallback(v.boolean(), false),
  }),
);

export type McpEntry = v.InferOutput<typeof entrySchema>;

const serversSchema = v.nullish(
  v.pipe(
    v.unknown(),
    v.check((servers) => !Array.isArray(servers)),
    v.record(v.string(), entrySchema),
  ),
);

/** Most programs write `mcpServers`. VS Code writes `servers`, which its settings.json has inside `mcp`. */
export const mcpConfigSchema = v.looseObject({
  mcpServers: serversSchema,
  servers: serversSchema,
  mcp: v.fallback(v.nullish(v.object({ servers: serversSchema })), undefined),
});

export interface McpServer {
  name: string;
  transport: 'stdio' | 'http';
  /** Its command line or URL, without secrets. */
  target: string;
}

export function serversIn(entries: Map<string, McpEntry>, secrets: readonly string[]): McpServer[] {
  return [...entries]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { url, command, args }]) => {
      const target = url ? masked(publicUrl(url), secrets) : publicCommand([command, ...args], secrets);
      return { name, transport: url ? 'http' : 'stdio', target: firstChars(target, TARGET_CHARS) };
    });
}
