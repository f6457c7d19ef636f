// Makes a clone ready: installs, patches and builds, each only when it is out of date, as it is after a pull.
// `npm start` and `npm test` begin here. So do `npm ci`, `npm pack` and an install from git, through `prepare`.
// Plain JavaScript, because it may run before any tool is installed.
import { execSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const BUILT_FROM = ['src', 'components', 'hooks', 'scripts', 'patches'];
const PATCH_STAMP = 'node_modules/.applied-patches';

const textOf = (path) => (existsSync(path) ? readFileSync(path, 'utf8') : undefined);
const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const pathsIn = (folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name));

/** In a global install from git, an inner npm would inherit global mode and leave the clone without tools. */
function npm(command, ...args) {
  try {
    // Output goes to stderr: `npm pack` prints the tarball's name on stdout, and scripts read it.
    execSync(['npm', command, '--global=false', ...args].join(' '), { stdio: ['ignore', 2, 2] });
  } catch {
    console.error(`Set-up stopped, since \`npm ${command}\` failed. Fix the cause above, then run this again.`);
    process.exit(1);
  }
}

function isInstalled() {
  const { packages } = JSON.parse(textOf('package-lock.json'));
  // An optional package that is absent is one for another platform.
  return Object.entries(packages).every(([folder, { version, optional }]) => {
    const manifest = folder && textOf(join(folder, 'package.json'));
    return manifest ? JSON.parse(manifest).version === version : !folder || optional;
  });
}

function isBuilt() {
  const inputs = ['package.json', 'package-lock.json', PATCH_STAMP, ...BUILT_FROM, ...BUILT_FROM.flatMap(pathsIn)];
  const built = changedAt(join(process.env.ARKA_DIST ?? 'dist', 'arka.js'));
  return inputs.every((path) => changedAt(path) < built);
}

const [major, minor] = process.versions.node.split('.').map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`Arka needs Node 20.19 or later, and this is ${process.version}. Get one from https://nodejs.org.`);
  process.exit(1);
}

const patchTexts = pathsIn('patches')
  .filter((path) => path.endsWith('.patch'))
  .sort()
  .map(textOf);
const patches = createHash('sha256').update(patchTexts.join()).digest('hex');
// A patch that has changed applies only to a clean copy of its package.
if (!isInstalled() || (textOf(PATCH_STAMP) ?? patches) !== patches) {
  console.error('Installing the packages that Arka is built from…');
  npm('ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error');
}
if (!existsSync(PATCH_STAMP) || changedAt(PATCH_STAMP) < changedAt('node_modules/.package-lock.json')) {
  npm('exec', '--no', '--', 'patch-package', '--error-on-fail');
  writeFileSync(PATCH_STAMP, patches);
}
if (!isBuilt()) npm('run', '--silent', 'build');
