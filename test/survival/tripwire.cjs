// Preloaded into Arka's processes. It sends a real signal at a chosen step of the work, where a timer would mostly
// hit Node's start or miss altogether. A step is a call that changes a file; a write is cut halfway.
const fs = require('node:fs');

const { role, step, only, signal, log } = JSON.parse(process.env.TRIPWIRE ?? '{}');
const STEPS = 'mkdirSync openSync writeFileSync appendFileSync fsync fsyncSync renameSync rmdirSync unlinkSync'.split(
  ' ',
);

if (role !== undefined && process.argv[2] === role) {
  const logDescriptor = fs.openSync(log, 'a');
  let left = step;
  let lock;
  for (const name of only ? [only] : STEPS) {
    const real = fs[name];
    fs[name] = (target, ...rest) => {
      const reads = name === 'openSync' && (rest[0] ?? 'r') === 'r';
      if (!reads && --left === 0) {
        if (name.endsWith('FileSync') && signal === 'SIGKILL') real(target, rest[0].slice(0, rest[0].length / 2));
        const holdsLock = lock !== undefined && fs.existsSync(lock);
        fs.writeSync(logDescriptor, `${JSON.stringify({ role, at: name, holdsLock })}\n`);
        process.kill(process.pid, signal);
      }
      if (name === 'mkdirSync' && /\/\.locks\/./.test(target)) lock = target;
      return real(target, ...rest);
    };
  }
}
