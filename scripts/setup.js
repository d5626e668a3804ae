// Installs what is missing. It uses the tools on PATH where they serve, then rustup, then
// micromamba. What it fetches goes into a per-user cache, so that a fresh clone reuses it.
// It imports only Node.js's own modules, since it runs before `npm ci`.

import { existsSync, readFileSync, statSync } from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fail, has, output, putFirstOnPath, root, run } from './shell.js';

export const TARGET = 'wasm32-unknown-unknown';
const RUST = '1.96.0';
const WASM_PACK = '0.14.0';
const PATRONI = '4.1.5';
const MARP = '4.5.1';
const OLDEST_RUST = 88;
const cache = path.join(process.env.XDG_CACHE_HOME ?? path.join(os.homedir(), '.cache'), 'walscope');

/**
 * Puts conda-forge packages on PATH. Returns whether that was possible.
 * @param {string} name
 * @param {string} program one that the packages bring
 * @param {string[]} packages
 */
function fromCondaForge(name, program, packages) {
  const prefix = path.join(cache, name);
  if (!existsSync(path.join(prefix, 'bin', program))) {
    if (!has('micromamba')) return false;
    run('micromamba', 'create', '--yes', '--quiet', '--prefix', prefix, '-c', 'conda-forge', ...packages);
  }
  putFirstOnPath(path.join(prefix, 'bin'));
  return true;
}

/**
 * @param {string} crate
 * @param {string} program
 * @param {string} version
 */
function fromCratesIo(crate, program, version) {
  const prefix = path.join(cache, `${program}-${version}`);
  const isBuilt = () => existsSync(path.join(prefix, 'bin', program));
  if (!isBuilt()) {
    console.error(`Building ${crate} ${version}. This takes a few minutes, once.`);
    // Unoptimised it compiles much sooner, and it only ever runs for seconds.
    const quick = ['--debug', '--config', 'profile.dev.debug=false'];
    const install = ['install', '--quiet', ...quick, crate, '--version', version, '--root', prefix];
    // The newest dependencies may need a newer Rust, and a mirror may lack the locked ones.
    output('cargo', ...install, '--locked');
    if (!isBuilt()) run('cargo', ...install);
  }
  putFirstOnPath(path.join(prefix, 'bin'));
}

/**
 * The system's package manager is called only as root, as in CI, and never through sudo.
 * @param {string[]} packages
 */
function fromDebian(packages) {
  if (process.getuid?.() !== 0 || !has('apt-get')) {
    fail(`the tests need ${packages.join(', ')}; install them with your package manager`);
  }
  process.env.DEBIAN_FRONTEND = 'noninteractive';
  run('apt-get', 'update', '-qq');
  run('apt-get', 'install', '-y', '-qq', ...packages);
}

function nodeModules() {
  const installed = path.join(root, 'node_modules', '.package-lock.json');
  const modified = (/** @type {string} */ file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  // In `prepare`, npm has just installed them itself.
  const fresh = process.env.npm_lifecycle_event === 'prepare';
  if (!fresh && modified(installed) < modified(path.join(root, 'package-lock.json'))) {
    run('npm', 'ci', '--ignore-scripts', '--no-audit', '--no-fund');
  }
}

function rust() {
  const isRecent = () => Number(output('rustc', '--version').split('.')[1]) >= OLDEST_RUST;
  const serves = () => isRecent() && existsSync(output('rustc', '--print', 'target-libdir', '--target', TARGET));
  if (serves()) return;
  if (!existsSync(path.join(cache, 'rust')) && has('rustup')) {
    if (!isRecent()) {
      output('rustup', 'toolchain', 'install', RUST);
      process.env.RUSTUP_TOOLCHAIN = RUST;
    }
    output('rustup', 'target', 'add', TARGET);
    if (serves()) return;
  }
  const packages = [`rust=${RUST}`, `rust-std-${TARGET}=${RUST}`];
  if (!fromCondaForge('rust', 'cargo', packages)) {
    fail(
      `Rust 1.${OLDEST_RUST} or later with the ${TARGET} target is needed; install rustup from https://rustup.rs and try again`,
    );
  }
}

/** `wasm-pack test` needs its test runner. Its version must be exactly that of the library. */
function wasmBindgen() {
  const lock = readFileSync(path.join(root, 'Cargo.lock'), 'utf8');
  const version = /name = "wasm-bindgen"\s+version = "(.+)"/.exec(lock)?.[1] ?? '';
  if (output('wasm-bindgen', '--version') !== `wasm-bindgen ${version}`) {
    fromCratesIo('wasm-bindgen-cli', 'wasm-bindgen', version);
  }
}

export function setUpForBuilding() {
  nodeModules();
  rust();
}

export function setUpChromium() {
  const find = () =>
    ['chromium', 'chromium-browser', 'google-chrome'].map((name) => output('which', name)).find(Boolean);
  if (!(process.env.WALSCOPE_CHROMIUM || find()) || !has('chromedriver')) {
    fromDebian(['chromium', 'chromium-driver', 'fonts-inter', 'fonts-noto-cjk']);
  }
  process.env.WALSCOPE_CHROMIUM ??= find();
}

/** For the smoke test. Puppeteer drives the Firefox that is installed, which Playwright cannot. */
function setUpFirefox() {
  const find = () => ['firefox', 'firefox-esr'].map((name) => output('which', name)).find(Boolean);
  if (!(process.env.WALSCOPE_FIREFOX || find())) fromDebian(['firefox-esr']);
  process.env.WALSCOPE_FIREFOX ??= find();
}

/** The programs that the manual's recipes for decks name. Marp is large, so a build does without it. */
function setUpDeckTools() {
  if (!has('pandoc')) fromDebian(['pandoc']);
  const prefix = path.join(cache, `marp-${MARP}`);
  const bin = path.join(prefix, 'node_modules', '.bin');
  if (!existsSync(path.join(bin, 'marp'))) {
    run(
      'npm',
      'install',
      '--prefix',
      prefix,
      '--ignore-scripts',
      '--no-audit',
      '--no-fund',
      `@marp-team/marp-cli@${MARP}`,
    );
  }
  putFirstOnPath(bin);
}

export function setUpPostgres() {
  const found = process.env.WALSCOPE_PG_BIN ?? output('pg_config', '--bindir');
  if (/\) 18\b/.test(output(path.join(found, 'postgres'), '--version'))) {
    process.env.WALSCOPE_PG_BIN = found;
  } else if (fromCondaForge('postgresql', 'postgres', ['postgresql=18'])) {
    process.env.WALSCOPE_PG_BIN = path.join(cache, 'postgresql', 'bin');
  } else {
    fail('PostgreSQL 18 is needed; install it, and set WALSCOPE_PG_BIN to its bin directory');
  }
}

/** Patroni and etcd. They stay off PATH, where their Python would hide the system's. */
export function setUpPatroni() {
  const onPath = output('patroni', '--version').startsWith('patroni 4.') && has('etcd');
  if (process.env.WALSCOPE_PATRONI_BIN || onPath) return;
  const prefix = path.join(cache, `patroni-${PATRONI}`);
  const bin = path.join(prefix, 'bin');
  if (!existsSync(path.join(bin, 'patroni'))) {
    if (!has('micromamba')) fail('Patroni 4 and etcd are needed; install them, and put them on PATH');
    run(
      'micromamba',
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      prefix,
      '-c',
      'conda-forge',
      'python=3.12',
      'pip',
      'etcd',
    );
    run(path.join(bin, 'python'), '-m', 'pip', 'install', '--quiet', `patroni[etcd3]==${PATRONI}`, 'psycopg[binary]');
  }
  process.env.WALSCOPE_PATRONI_BIN = bin;
}

export function setUpForTesting() {
  setUpForBuilding();
  wasmBindgen();
  if (!has('wasm-pack') && !fromCondaForge('wasm-pack', 'wasm-pack', [`wasm-pack=${WASM_PACK}`])) {
    fromCratesIo('wasm-pack', 'wasm-pack', WASM_PACK);
  }
  setUpChromium();
  setUpFirefox();
  setUpDeckTools();
  setUpPostgres();
  setUpPatroni();
}
