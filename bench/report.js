/** @type {(what: string, figure: string) => void} */
export const report = (what, figure) => console.log(`${what.padEnd(68)} ${figure}`);

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString('en');

/** Milliseconds of CPU. @param {() => unknown} work */
export function cpuTime(work) {
  const before = process.cpuUsage();
  work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** A primary and its standbys, by default with a quorum of one. @param {number} nodes */
export const cluster = (nodes, names = 'ANY 1 (*)') =>
  `primary pg1\n${Array.from({ length: nodes - 1 }, (_, at) => `standby pg${at + 2}\n`).join('')}set pg1 synchronous_standby_names = '${names}'\n`;
