import { execFile } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createContext } from '../../src/base/context.ts';
import { isAlive, signalProcess } from '../../src/base/processes/process-identity.ts';
import { sleep } from '../../src/base/wait.ts';
import { chatOf } from '../../src/chats/chat.ts';
import { listSubagents } from '../../src/runs/list-subagents.ts';
import { isWorking, type Run } from '../../src/runs/run.ts';
import { spawnSubagent } from '../../src/runs/spawn-subagent.ts';
import { ARKA, clock, type Env } from './home.ts';

const CAP = 3;
const KILL_CHANCE = 0.15;

/** Notes how many engines are alive as it begins, itself included. One that was killed may linger as a zombie. */
const ENGINE = `mkdir -p live; touch live/$$; n=0
for pid in $(ls live); do case $(ps -o stat= -p $pid) in ''|Z*) rm -f live/$pid;; *) n=$((n + 1));; esac; done
echo $n >> at-once; while [ ! -e go ]; do sleep 0.02; done; cat; rm -f live/$$`;

export interface Drained {
  seconds: number;
  kills: number;
  done: number;
  lost: number;
  /** The most engines that were alive at one time. */
  mostAtOnce: number;
  /** Runs that began while as many older ones as the cap had not ended, so before their turn. */
  outOfOrder: number;
  /** Runs that are not in their chat exactly once. */
  wronglyPosted: number;
}

function countOutOfOrder(runs: Run[]): number {
  const isEarly = ({ started = Number.POSITIVE_INFINITY }: Run, index: number): boolean =>
    runs.slice(0, index).filter(({ finished = 0 }) => finished > started).length >= CAP;
  return runs.filter(isEarly).length;
}

/** Queues `count` runs in the home at `root`, lets them go, and kills workers at seeded random until all have ended. */
export async function drainQueue(root: string, homeEnv: Env, count: number): Promise<Drained> {
  const env = { ...homeEnv, AGENT_COMMAND: ENGINE, SUBAGENT_MAX: String(CAP), SUBAGENT_DIR: join(root, 'drained') };
  const context = { ...createContext(env, ARKA), cwd: (): string => root };
  const arka = async (...args: string[]): Promise<string> =>
    (await promisify(execFile)(process.execPath, [ARKA, ...args], { env, maxBuffer: 2 ** 28 })).stdout;
  const chat = chatOf('cli', 'drained');
  const ids: string[] = [];
  while (ids.length < count)
    ids.push((await spawnSubagent(context, { task: `Task ${ids.length}`, queue: true, chat })).id);

  let seed = 7;
  const random = (): number => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed / 2_147_483_647;
  };
  const began = clock();
  writeFileSync(join(root, 'go'), '');
  let kills = 0;
  for (;;) {
    const runs = listSubagents(context).items;
    if (runs.every((run) => run.finished && run.posted)) break;
    // Workers that have ended their run are posting it, or starting the next, and are killed there too.
    const workers = runs.flatMap(({ attempt: { worker } }) => (worker && isAlive(worker) ? [worker] : []));
    const victim = workers[Math.floor(random() * workers.length)];
    if (victim && random() < KILL_CHANCE) {
      signalProcess(victim, 'SIGKILL');
      kills++;
    }
    // With no worker left it takes a command to move the queue on.
    if (workers.length === 0 || !runs.some(isWorking)) await arka('subagent', 'status');
    await sleep(100);
  }
  const seconds = (clock() - began) / 1000;

  const runs = listSubagents(context).items.toSorted((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  const { turns } = JSON.parse(await arka('session', 'resume', 'cli', 'drained', '--all', '--json'));
  const timesPosted = (id: string): number => turns.filter(({ run_id }: { run_id?: string }) => run_id === id).length;
  return {
    seconds,
    kills,
    done: runs.filter(({ status }) => status === 'done').length,
    lost: runs.filter(({ outcome }) => outcome === 'lost').length,
    mostAtOnce: Math.max(...readFileSync(join(root, 'at-once'), 'utf8').trim().split('\n').map(Number)),
    outOfOrder: countOutOfOrder(runs),
    wronglyPosted: ids.filter((id) => timesPosted(id) !== 1).length,
  };
}
