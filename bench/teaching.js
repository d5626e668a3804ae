// `quorum` writes in the wal-shipping model, parsing included.

import { createEngine } from '../www/engine/instance.js';
import { walscope } from './native.js';
import { cpuTime, median, report, whole } from './report.js';

const engine = await createEngine();
const ROUNDS = [1, 2, 3, 4, 5];

for (const writes of [10_000, 100_000]) {
  const lines = Array.from({ length: writes }, (_, at) => `write c k${at} v${at}\nsettle\n`);
  const text = `model wal-shipping\nprimary a\nstandby b synchronous\nstandby d synchronous\nclient c\nset c ack = quorum\n${lines.join('')}expect c status = ok\n`;
  const check = (/** @type {{ ok: boolean }} */ outcome) => {
    if (!outcome.ok) throw new Error(JSON.stringify(outcome));
  };
  const natively = () => {
    const { rows, ms } = walscope(text, 'run');
    check(rows[0]);
    return ms;
  };
  const inWasm = () => {
    const run = new engine.Headless(text, undefined);
    while (!run.work(1e6));
    check(run.report());
    run.free();
  };
  const [native, wasm] = [ROUNDS.map(natively), ROUNDS.map(() => cpuTime(inWasm))].map(median);
  report(`wal-shipping, ${whole(writes)} quorum writes`, `${whole(native)} ms native, ${whole(wasm)} ms in wasm`);
}
