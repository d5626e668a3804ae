/** @typedef {{ x: number, y: number }} Point */
/** @typedef {{ x: number, y: number, w: number, h: number }} Box */

/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.max(low, Math.min(high, value));

/** @type {(from: number, to: number, part: number) => number} */
export const lerp = (from, to, part) => from + (to - from) * part;

/** Slow at both ends. @param {number} part */
export const ease = (part) => part * part * (3 - 2 * part);

/** @type {(box: Box) => Point} */
export const centre = ({ x, y, w, h }) => ({ x: x + w / 2, y: y + h / 2 });

/** @type {(box: Box, by: number) => Box} */
export const grow = ({ x, y, w, h }, by) => ({ x: x - by, y: y - by, w: w + 2 * by, h: h + 2 * by });

/** @type {(middle: Point, w: number, h: number) => Box} */
export const around = ({ x, y }, w, h) => ({ x: x - w / 2, y: y - h / 2, w, h });

/** @type {(from: Point, to: Point, part: number) => Point} */
export const between = (from, to, part) => ({ x: lerp(from.x, to.x, part), y: lerp(from.y, to.y, part) });

/** @type {(from: Box, to: Box, part: number) => Box} */
export const blend = (from, to, part) => ({
  ...between(from, to, part),
  w: lerp(from.w, to.w, part),
  h: lerp(from.h, to.h, part),
});

/** Tenths of a unit are finer than any screen, and keep unchanged attributes unchanged. @param {number} value */
export const round = (value) => Math.round(value * 10) / 10;
