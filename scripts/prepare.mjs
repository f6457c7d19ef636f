// Runs after `npm ci` in a clone, before `npm pack`, and inside an install from a git URL.
// Plain JavaScript, because the last of these may run it before any tool is installed.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

// Output goes to stderr: `npm pack` prints the tarball's name on stdout, and scripts read it.
const options = { stdio: ['ignore', 2, 2] };

// In a global install from git, npm's inner install inherits global mode and leaves the clone without tools.
if (!existsSync('node_modules/esbuild')) execSync('npm ci --global=false --include=dev --ignore-scripts', options);
execSync('npm exec --global=false --no -- patch-package --error-on-fail', options);
execSync('npm run --global=false build', options);
