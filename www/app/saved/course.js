// The course that someone is putting together. It is a stored format. Every change starts from what
// is stored, so that one tab does not undo another's.

import { store } from './storage.js';
import { findWork, nameOf } from './works.js';

/** With a `work` it is that work, and `title` and `text` are for when that is deleted. @typedef {{ title: string, text: string, work?: string }} Part */

/** @returns {Part[]} */
function stored() {
  const parts = store.read('course');
  return Array.isArray(parts) ? parts.filter((part) => typeof part?.text === 'string') : [];
}

/** Each part as it now reads. */
export const courseParts = () =>
  stored().map((part) => {
    const work = part.work === undefined ? undefined : findWork(part.work);
    return work ? { title: nameOf(work), text: work.text, work: work.id } : part;
  });

/** @param {(parts: Part[]) => Part[]} change */
export const changeCourse = (change) => store.write('course', change(courseParts()));

/** A part that was a copy of `text` follows the work in which that text is being edited. @type {(text: string, work: string) => void} */
export function followEdit(text, work) {
  const isCopy = (/** @type {Part} */ part) => part.work === undefined && part.text === text;
  if (stored().some(isCopy)) changeCourse((parts) => parts.map((part) => (isCopy(part) ? { ...part, work } : part)));
}

/** Before a work is deleted, the course takes a copy of its last text. @param {string} work */
export function keepCopyOf(work) {
  if (stored().some((part) => part.work === work)) changeCourse((parts) => parts);
}
