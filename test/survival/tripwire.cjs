// Preloaded into Arka's processes. It sends a real signal at a chosen step of the work, where a plain timer would mostly
// hit Node's start or miss altogether. A step is a call that changes a file; a write is cut halfway.
const fs = require('node:fs');

const { role, step, only, signal, lateMs, log } = JSON.parse(process.env.TRIPWIRE ?? '{}');
const WRITES = ['writeFileSync', 'appendFileSync', 'writeSync'];
const OTHERS = 'mkdirSync openSync fsync fsyncSync rename renameSync rmdirSync rmSync unlinkSync ftruncateSync'.split(
  ' ',
);

/** Gives a function that has another thread kill this process `lateMs` later, whatever this one is then doing. */
function layFuse(logDescriptor) {
  const [READY, LIT] = [1, 2];
  const state = new Int32Array(new SharedArrayBuffer(4));
  const burn = `const state = require('node:worker_threads').workerData;
    Atomics.store(state, 0, ${READY});
    Atomics.notify(state, 0);
    Atomics.wait(state, 0, ${READY});
    Atomics.wait(state, 0, ${LIT}, ${lateMs});
    require('node:fs').writeSync(${logDescriptor}, '{"at":"timed"}\\n');
    process.kill(process.pid, 'SIGKILL');`;
  const { Worker } = require('node:worker_threads');
  new Worker(burn, { eval: true, workerData: state, env: {}, execArgv: [] }).unref();
  Atomics.wait(state, 0, 0);
  return () => {
    Atomics.store(state, 0, LIT);
    Atomics.notify(state, 0);
  };
}

if (role !== undefined && process.argv[2] === role) {
  const logDescriptor = fs.openSync(log, 'a');
  const { writeSync, writeFileSync } = fs;
  const light = lateMs === undefined ? undefined : layFuse(logDescriptor);
  let taken = 0;
  let lock;
  let isNested = false;
  process.on('exit', () => step === 0 && writeFileSync(`${log}.steps`, String(taken)));

  const trip = (name, real, target, [data, ...rest]) => {
    if (light) return light();
    if (WRITES.includes(name) && signal === 'SIGKILL') {
      if (name === 'writeSync') real(target, data, rest[0], rest[1] >> 1, rest[2]);
      else real(target, data.slice(0, data.length / 2));
    }
    const holdsLock = lock !== undefined && fs.existsSync(lock);
    writeSync(logDescriptor, `${JSON.stringify({ at: WRITES.includes(name) ? 'write' : name, holdsLock })}\n`);
    process.kill(process.pid, signal);
  };

  for (const name of only ? [only] : [...WRITES, ...OTHERS]) {
    const real = fs[name];
    fs[name] = (target, ...rest) => {
      const reads = name === 'openSync' && (rest[0] ?? 'r') === 'r';
      const prints = name === 'writeSync' && target <= 2;
      if (isNested || reads || prints) return real(target, ...rest);
      // Node makes some of these calls out of the others.
      isNested = true;
      try {
        if (++taken === step) trip(name, real, target, rest);
        if (name === 'mkdirSync' && /\/\.locks\/./.test(target)) lock = target;
        return real(target, ...rest);
      } finally {
        isNested = false;
      }
    };
  }
}
