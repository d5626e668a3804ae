// The scenarios that ship inside the script. The build gathers them from lessons/.

import { lessonFiles } from '#build/lessons.js';

/** @typedef {{ name: string, title: string, text: string }} Lesson */

/** A file's number orders the course, and is no part of its name. @type {(entry: { file: string, title: string, text: string }) => Lesson} */
export const toLesson = ({ file, title, text }) => ({ name: file.replace(/^\d+-|\.scenario$/g, ''), title, text });

export const LESSONS = lessonFiles.map(toLesson);

/** By its name, with or without its number. @param {string} name */
export const findLesson = (name) => LESSONS.find((lesson) => lesson.name === name.replace(/^\d+-/, ''));

/** What an element with no scenario shows: one commit, and then a cluster to play with. */
export const PLAYGROUND = `title 'Playground'
primary pg1
standby pg2
standby pg3
set pg1 synchronous_standby_names = 'FIRST 1 (pg2, pg3)'
client alice on pg1
client bob on pg1
client carol on pg1

say 'A commit waits for its standby. Press + to commit, or click a link to cut it.'
write alice a 1
settle
`;
