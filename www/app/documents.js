// Finds the document that a source names: the text that someone typed, opened or was sent.

import { CHAPTERS } from '../content/book.js';
import { CLUSTERS } from '../content/clusters.js';
import { COMPARISONS } from '../content/comparisons.js';
import { EXERCISES } from '../content/exercises.js';
import { findLesson, PLAYGROUND } from '../content/lessons.js';
import { refusalOf } from '../engine/diagnostic.js';
import { isInBook, isReading } from './address.js';
import { Exercise } from './exercise.js';
import { baked } from './exports/html.js';
import { Sheet } from './homework/sheet.js';
import { pack } from './packing.js';
import { findWork, isUnsaved, workWith } from './saved/works.js';

/** @import { Comparison } from '../content/comparisons.js' */
/** @import { Engine } from '../engine/instance.js' */
/** @import { Wording } from '../messages/wording.js' */
/** @import { ReadingKind, Source } from './address.js' */

/**
 * @typedef {object} Doc
 * @property {Source} source
 * @property {string} text for an exercise, as much of it as the student may see
 * @property {Exercise} [exercise]
 * @property {Sheet} [sheet] the assignment that it is the cover or a task of
 * @property {boolean} [isReading] whether it is a page of text, which has no scenario of its own
 * @property {Omit<Comparison, 'name'>} [comparison] it has no text of its own
 */

/** The scenarios that were baked into this page, if any. */
export const COURSE = baked().parts;
/** The assignment that was, if any. */
const HANDOUT = baked().assignment;
/** The comparison that was, if any. */
const BAKED_COMPARISON = baked().comparison;
export const IS_EXPORTED = COURSE.length > 0 || HANDOUT !== undefined || BAKED_COMPARISON !== undefined;

/** The empty text, if it has no title or cannot be parsed. @type {(engine: Engine, text: string) => string} */
export function titleOf(engine, text) {
  let title = '';
  refusalOf(() => {
    title = engine.titleOf(text) ?? '';
  });
  return title;
}

/** @type {(t: Wording, source: Source) => Error} */
const noLesson = (t, { name = '' }) => new Error(t('error.lesson', { name }));

/** @type {Record<Exclude<Source['kind'], ReadingKind>, (t: Wording, engine: Engine, source: Source) => Doc>} */
const FINDERS = {
  home: (t, engine) =>
    COURSE.length > 0
      ? findDocument(t, engine, { kind: 'part', name: '1' })
      : findDocument(t, engine, BAKED_COMPARISON ?? { kind: HANDOUT === undefined ? 'playground' : 'assignment' }),

  playground(_t, _engine, source) {
    const { name, text = PLAYGROUND } = CLUSTERS.find(({ name }) => name === source.name) ?? {};
    return { source: { kind: 'playground', name }, text };
  },

  link: (_t, _engine, { texts: [text = ''] = [] }) => ({ source: { kind: 'link', texts: [text] }, text }),

  lesson(t, _, source) {
    const lesson = findLesson(source.name ?? '');
    if (!lesson) throw noLesson(t, source);
    return { source: { kind: 'lesson', name: lesson.name }, text: lesson.text };
  },

  part(t, engine, { name }) {
    const part = COURSE[Number(name) - 1];
    return part ? { source: { kind: 'part', name }, text: part.text } : findDocument(t, engine, { kind: 'home' });
  },

  /** A text in the address is one that could not be saved. It never replaces a stored one, which may be newer. */
  work(t, engine, { name = '', texts: [text] = [] }) {
    const isStored = text === undefined || isUnsaved(name) || findWork(name)?.text === text;
    const work = isStored ? findWork(name) : workWith(text, titleOf(engine, text));
    if (!work) throw new Error(t('page.no_work'));
    return { source: { kind: 'work', name: work.id }, text: work.text };
  },

  exercise(t, engine, source) {
    const { name, texts, answers } = source;
    const task = name ? EXERCISES.find((known) => known.name === name)?.text : texts?.[0];
    if (task === undefined) throw noLesson(t, source);
    const exercise = new Exercise(engine, task, name ?? pack(task), { lines: answers });
    return { source: { kind: 'exercise', name, texts: name ? [] : [task] }, text: exercise.text, exercise };
  },

  assignment(t, engine, { texts = [], task }) {
    const text = texts[0] ?? HANDOUT;
    if (text === undefined) throw new Error(t('link.damaged'));
    const sheet = new Sheet(engine, text);
    const exercise = sheet.id && task ? sheet.exercises[task - 1] : undefined;
    if (exercise) return { source: { kind: 'assignment', texts, task }, text: exercise.text, exercise, sheet };
    return { source: { kind: 'assignment', texts }, text: '', isReading: true, sheet };
  },

  'hand-in': (_t, _engine, { kind, texts }) => ({ source: { kind, texts }, text: '', isReading: true }),
  homework: (_t, _engine, { kind, name }) => ({ source: { kind, name }, text: '', isReading: true }),
  marks: (_t, _engine, { kind, name }) => ({ source: { kind, name }, text: '', isReading: true }),

  compare(t, _, { name, texts = [] }) {
    const given = { title: (/** @type {Wording} */ t) => t('compare.title'), meaning: () => '', texts };
    const comparison = texts.length > 0 ? given : COMPARISONS.find((known) => known.name === name);
    if (!comparison) throw new Error(t('compare.unknown', { name }));
    return { source: texts.length > 0 ? { kind: 'compare', texts } : { kind: 'compare', name }, text: '', comparison };
  },
};

/** @type {(t: Wording, source: Source) => Doc} */
function findReading(t, { kind, name }) {
  if (isInBook({ kind }) && IS_EXPORTED) throw new Error(t('book.left_out'));
  if (kind !== 'chapter') return { source: { kind }, text: '', isReading: true };
  if (!CHAPTERS.some((chapter) => chapter.name === name)) throw new Error(t('book.no_chapter', { name }));
  return { source: { kind, name }, text: '', isReading: true };
}

/** Throws an `Error` whose message is for the viewer, or the `Diagnostic` of a faulty exercise. @type {(t: Wording, engine: Engine, source: Source) => Doc} */
export const findDocument = (t, engine, source) =>
  isReading(source)
    ? findReading(t, source)
    : FINDERS[/** @type {keyof typeof FINDERS} */ (source.kind)](t, engine, source);

/** A document's source, with whatever of it the browser would not store. @type {(document: Doc) => Source} */
export function sourceToKeep({ source, text, exercise, sheet }) {
  if (exercise && !sheet) return { ...source, answers: exercise.unsavedLines };
  return source.kind === 'work' && isUnsaved(source.name ?? '') ? { ...source, texts: [text] } : source;
}
