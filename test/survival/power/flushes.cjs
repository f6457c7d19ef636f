// Preloaded into Arka's processes. A flush becomes a request to the test's `Disk`, and waits until that has seen to it.
const fs = require('node:fs');

const request = `${process.env.DISK_REQUESTS}/${process.pid}`;
const nap = new Int32Array(new SharedArrayBuffer(4));

fs.fsyncSync = (descriptor) => {
  fs.symlinkSync(String(fs.fstatSync(descriptor).ino), request);
  while (fs.lstatSync(request, { throwIfNoEntry: false })) Atomics.wait(nap, 0, 0, 1);
};

// It comes late, so that code which does not wait for it is caught.
fs.fsync = (descriptor, done) =>
  setTimeout(() => {
    fs.fsyncSync(descriptor);
    done(null);
  }, 3);
