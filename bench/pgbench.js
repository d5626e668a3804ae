// The model's costs against pgbench on real servers, through the proxy of `verify`.

import { walscope } from './native.js';
import { cluster, median, report, whole } from './report.js';

/** @type {(model: number, real: number, show: (value: number) => string) => string} */
const compare = (model, real, show) =>
  `${show(model)} / ${show(real)} (${Math.round((model / real - 1) * 100).toLocaleString('en', { signDisplay: 'exceptZero' })}%)`;
const millis = (/** @type {number} */ micros) => (micros / 1000).toFixed(1);

report('model / pgbench', 'median in ms; p99 in ms; commits/s');
for (const latency of ['5ms', '20ms']) {
  for (const clients of [1, 16]) {
    const command = `costs --levels remote_write,on,remote_apply --latency ${latency} --clients ${clients}`;
    const runs = [1, 2, 3].map(() => walscope(cluster(2), `${command} --real`).rows);
    for (const [at, model] of walscope(cluster(2), command).rows.entries()) {
      const real = (/** @type {string} */ figure) => median(runs.map((rows) => rows[at][figure]));
      const figures = [
        compare(model.median_us, real('median_us'), millis),
        compare(model.p99_us, real('p99_us'), millis),
        compare(model.per_second, real('per_second'), whole),
      ];
      report(`${latency}, ${clients} clients, ${model.level}`, figures.join('; '));
    }
  }
}
