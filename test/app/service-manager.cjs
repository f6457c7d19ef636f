// Stands in for systemctl, loginctl and launchctl. It starts what a unit file says, with that file's variables alone.
const { spawn } = require('node:child_process');
const fs = require('node:fs');
const { basename, join } = require('node:path');

const home = process.env.HOME;
const words = process.argv.slice(2);
fs.appendFileSync(join(home, 'calls'), `${words.join(' ')}\n`);
const [program, verb, ...rest] = words.filter((word) => !word.startsWith('--'));
const target = rest.at(-1) ?? '';
const pidFile = join(home, `${basename(target, '.plist')}.started`);
const all = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

function readUnit(text) {
  const words = (line) => all(line, /("(?:[^"\\]|\\.)*")/g).map((word) => JSON.parse(word).replaceAll('%%', '%'));
  const variables = all(text, /^Environment=(.*)/gm).flatMap(words);
  return [words(all(text, /^ExecStart=(.*)/gm)[0]), variables.map((each) => each.split(/=(.*)/s))];
}

function readPlist(text) {
  const values = (part) =>
    all(part, />([^<]+)<\//g).map((each) => each.replace(/&#(\d+);/g, (_, code) => String.fromCharCode(code)));
  const variables = all(text, /^ {4}(<key>.*)/gm).map(values);
  return [values(all(text, /<array>(.*)<\/array>/g)[0]), variables];
}

function start([[file, ...args], variables]) {
  const child = spawn(file, args, { env: Object.fromEntries(variables), cwd: '/', detached: true, stdio: 'ignore' });
  fs.writeFileSync(pidFile, String(child.pid));
  child.unref();
}

if (verb === 'bootstrap') start(readPlist(fs.readFileSync(target, 'utf8')));
else if (program === 'systemctl' && verb === 'enable') {
  start(readUnit(fs.readFileSync(join(home, '.config/systemd/user', target), 'utf8')));
} else if (['disable', 'bootout'].includes(verb) && fs.existsSync(pidFile)) {
  process.kill(Number(fs.readFileSync(pidFile, 'utf8')));
  fs.rmSync(pidFile);
} else if (verb === 'is-enabled' || (verb === 'print' && target.includes('arka'))) {
  process.exitCode = fs.existsSync(pidFile) ? 0 : 1;
}
