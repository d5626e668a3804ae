/** @type {(what: string, figure: string) => void} */
export const report = (what, figure) => console.log(`${what.padEnd(68)} ${figure}`);

/** @param {number[]} values */
export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** @param {number} value */
export const whole = (value) => Math.round(value).toLocaleString('en');

/** A primary, its standbys and a quorum of one. @param {number} nodes */
export const cluster = (nodes) =>
  `primary pg1\n${Array.from({ length: nodes - 1 }, (_, at) => `standby pg${at + 2}\n`).join('')}set pg1 synchronous_standby_names = 'ANY 1 (*)'\n`;
