// Runs test/survival at full size, and prints the tables for docs/figures.md. An argument narrows it: `power`.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

type Row = [name: string, ...counts: number[]];

const HEADINGS = {
  kills: ['Work', 'Kills', 'At a random moment', 'Holding a lock', 'In mid-write'],
  cuts: ['Story', 'Moments', 'Power cuts'],
};

function tableOf(headings: string[], rows: Row[]): string {
  const sums = headings.slice(1).map((_, at) => rows.reduce((sum, row) => sum + Number(row[at + 1]), 0));
  const line = (cells: (string | number)[]): string =>
    `| ${cells.map((cell) => cell.toLocaleString('en')).join(' | ')} |`;
  return [line(headings), `|${'---|'.repeat(headings.length)}`, ...rows.sort().map(line), line(['All', ...sums])].join(
    '\n',
  );
}

const folder = mkdtempSync(join(tmpdir(), 'arka-survival-'));
const env = { SURVIVAL_KILLS: '1000', SURVIVAL_SEED: '1', ...process.env, SURVIVAL_REPORT: join(folder, 'report') };
const started = Date.now();
const { status } = spawnSync('npx', ['vitest', 'run', `test/survival/${process.argv[2] ?? ''}`], {
  env,
  stdio: 'inherit',
});
if (status === 0) {
  const lines = readFileSync(env.SURVIVAL_REPORT, 'utf8').trim().split('\n');
  const reported: { table: string; row: Row }[] = lines.map((line) => JSON.parse(line));
  console.log(`With seed ${env.SURVIVAL_SEED}, in ${Math.round((Date.now() - started) / 1000)} seconds:\n`);
  for (const [name, headings] of Object.entries(HEADINGS)) {
    console.log(
      `${tableOf(
        headings,
        reported.filter(({ table }) => table === name).map(({ row }) => row),
      )}\n`,
    );
  }
  console.log('Nothing acknowledged was lost, nothing was doubled, and everything opened.');
}
rmSync(folder, { recursive: true });
process.exitCode = status ?? 1;
