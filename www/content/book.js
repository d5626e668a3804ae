// The book. The build makes it from book/, and packs it, so that it costs nothing until it is read.

import { chapters } from '#build/book.js';
import { unpackJson } from './extras.js';

/**
 * @typedef {object} Chapter
 * @property {string} name its number
 * @property {number} minutes
 * @property {string} cover the text of the figure that stands for it
 * @property {string[]} further the addresses of the lessons, comparisons and exercises that go with it
 * @property {Record<string, { title: string, summary: string }>} words by language
 */
/** `before` and `after` are the HTML on either side of its figure. @typedef {{ id: string, level: number, title: string, before: string, after: string }} Section */
/** The first section has the page's title. @typedef {{ name: string, summary: string, sections: Section[] }} BookPage */
/**
 * @typedef {object} FigureSource
 * @property {string} text a scenario, or a challenge's whole task
 * @property {string} shape how tall it is: `low`, `usual` or `tall`
 * @property {boolean} isChallenge
 * @property {boolean} [asks] whether the text after it would give an answer away
 * @property {string} [solution] the statements that solve the challenge
 * @property {string} [lesson] the name of the lesson that it is
 */

export const CHAPTERS = chapters;

/** @typedef {{ pages: Record<string, BookPage[]>, figures: Record<string, FigureSource | undefined> }} Book */

/** @type {Book} */
let book = { pages: {}, figures: {} };
/** @type {Promise<void> | undefined} */
let opening;

/** Unpacks the text. The functions below have it only after this. */
export function openBook() {
  opening ??= (async () => {
    book = /** @type {Book | undefined} */ (await unpackJson('book')) ?? book;
  })();
  return opening;
}

/** The chapters, the glossary and the symptoms. @type {(language: string) => BookPage[]} */
export const pagesIn = (language) => book.pages[language];

/** @type {(language: string, name: string) => BookPage} */
export const pageIn = (language, name) => pagesIn(language).filter((page) => page.name === name)[0];

/** By `CHAPTER/SECTION`. */
export const allFigures = () => book.figures;
