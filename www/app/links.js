// Links for other people. They hold their scenario, since nobody else has this browser's work.

import { LESSONS } from '../content/lessons.js';
import { fragmentFor } from './address.js';

/** @import { Place, Source } from './address.js' */

/** Whether the page is a file or a server on this computer, which others cannot reach. */
export const isLocal = () =>
  !location.protocol.startsWith('http') || /^(localhost|127(\.\d+){3}|\[::1\])$|\.localhost$/.test(location.hostname);

/** A lesson goes by its name, and any other text goes whole. @param {string} text @returns {Source} */
export function sourceFor(text) {
  const lesson = LESSONS.find((lesson) => lesson.text === text);
  return lesson ? { kind: 'lesson', name: lesson.name } : { kind: 'link', texts: [text] };
}

/** @param {Place} place */
export const linkTo = (place) => location.href.replace(/#.*/, '') + fragmentFor(place);
