import { join } from 'node:path';
import * as v from 'valibot';
import type { Context } from '../../base/context.ts';
import { type Loaded, readJson } from '../../base/files/json-file.ts';
import { type Listing, newestFirst } from '../../base/files/newest-first.ts';
import { recordSchema } from '../../runs/record/run-record.ts';
import type { ListedRun } from '../../runs/run.ts';

// Jules is Python Arka's coding-job runner. Its records look like sub-agents', and we only ever read them.

const JULES_SLOTS = 2;
const jobSchema = v.looseObject({
  ...v.pick(recordSchema, ['id', 'task', 'created', 'when', 'exit_code']).entries,
  status: v.string(),
});

type JulesRecord = v.InferOutput<typeof jobSchema>;

export function julesStore(context: Context): { enabled: boolean; root: string; max_concurrent: number } {
  return { enabled: true, root: join(context.settings.paths.cache, 'jules'), max_concurrent: JULES_SLOTS };
}

export function listJulesJobs(context: Context): Listing<ListedRun> {
  const { root } = julesStore(context);
  const order = { field: 'created', timeOf: (job: JulesRecord): number => job.created };
  const read = (name: string): Loaded<JulesRecord> => readJson(join(root, name), jobSchema);
  return newestFirst(root, Number.POSITIVE_INFINITY, order, read) as Listing<ListedRun>;
}
