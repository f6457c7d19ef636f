import { appendFileSync } from 'node:fs';

/** `npm run survival` sets these. The defaults keep `npm test` short. */
export const KILLS = Number(process.env.SURVIVAL_KILLS ?? 60);
export const SEED = Number(process.env.SURVIVAL_SEED ?? 1);

/** How many cases a property takes that takes `usual` in `npm test`. */
export const scaled = (usual: number) => Math.ceil(usual * Math.sqrt(KILLS / 60));

export const PATIENCE = { timeout: 180_000 + KILLS * 2000 };

/** Gives scripts/survival.ts a row for one of its tables. */
export function report(table: 'kills' | 'cuts', row: (string | number)[]) {
  const path = process.env.SURVIVAL_REPORT;
  if (path) appendFileSync(path, `${JSON.stringify({ table, row })}\n`);
}
