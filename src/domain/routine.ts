import * as v from 'valibot';

export const routineSchema = v.looseObject({
  id: v.string(),
  schedule: v.string(),
  action: v.string(),
  enabled: v.nullish(v.boolean(), true),
  created: v.nullish(v.number()),
});

export type Routine = v.InferOutput<typeof routineSchema>;
