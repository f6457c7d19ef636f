import * as v from 'valibot';
import { publicCommand, publicUrl } from '../../base/processes/process-secrets.ts';
import { masked } from '../../base/secrets.ts';
import { firstChars } from '../../base/text.ts';

const TARGET_CHARS = 240;

/** As in Python Arka, every name is listed, whatever its entry holds. */
const entrySchema = v.fallback(
  v.object({
    url: v.fallback(v.string(), ''),
    command: v.fallback(v.string(), ''),
    args: v.fallback(v.array(v.pipe(v.union([v.string(), v.number(), v.boolean()]), v.transform(String))), []),
  }),
  { url: '', command: '', args: [] },
);

export const mcpConfigSchema = v.looseObject({
  mcpServers: v.nullish(
    v.pipe(
      v.unknown(),
      v.check((servers) => !Array.isArray(servers)),
      v.record(v.string(), entrySchema),
    ),
    {},
  ),
});

export interface McpServer {
  name: string;
  transport: 'stdio' | 'http';
  /** Its command line or URL, without secrets. */
  target: string;
}

export function serversIn(config: v.InferOutput<typeof mcpConfigSchema>, secrets: readonly string[]): McpServer[] {
  return Object.entries(config.mcpServers)
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, { url, command, args }]) => {
      const target = url ? masked(publicUrl(url), secrets) : publicCommand([command, ...args], secrets);
      return { name, transport: url ? 'http' : 'stdio', target: firstChars(target, TARGET_CHARS) };
    });
}
