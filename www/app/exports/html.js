// Scenarios baked into a copy of the page, and the snippet that embeds one.

import { extras } from '../../content/extras.js';
import { inElements, pageScripts, scriptSafe } from '../page-scripts.js';

/** @import { Source } from '../address.js' */
/** @import { Part } from '../saved/course.js' */

const COURSE = 'walscope-course';

/** @param {string} text */
export const escapeHtml = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** What this page was baked with. @returns {{ parts: Part[], assignment?: string, comparison?: Source }} */
export const baked = () => JSON.parse(document.getElementById(COURSE)?.textContent ?? '{"parts":[]}');

/** One file that needs nothing else. It leaves out the book and the exercises. @type {(title: string, content: object, captions?: typeof walscopeExercises.captions) => Promise<Blob>} */
async function pageWith(title, content, captions = {}) {
  const { editor, packs } = await extras();
  const scripts = pageScripts({
    page: walscopePage,
    exercises: { files: [], captions },
    core: walscopeCore,
    editor,
    packs: { ...packs, book: undefined },
  });
  const lines = [
    `<!doctype html><html lang="${escapeHtml(document.documentElement.lang)}"><head><meta charset="utf-8">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">',
    `<title>${escapeHtml(title)}</title>`,
    `<script type="application/json" id="${COURSE}">${scriptSafe({ version: 1, ...content })}</script></head>`,
    `<body>${inElements(scripts)}</body></html>`,
  ];
  return new Blob([lines.join('\n')], { type: 'text/html' });
}

/** @param {Part[]} parts */
export const bake = (parts) => pageWith(parts[0].title, { parts: parts.map(({ title, text }) => ({ title, text })) });

/** @type {(title: string, comparison: Source) => Promise<Blob>} */
export const bakeComparison = (title, comparison) => pageWith(title, { parts: [], comparison });

/** The shipped exercises hold their answers, so it has only the translations of what the handout says. @type {(title: string, handout: string) => Promise<Blob>} */
export function bakeAssignment(title, handout) {
  const isSaid = (/** @type {string[]} */ [english]) =>
    handout.includes(english) || handout.includes(english.replaceAll("'", "''"));
  const captions = Object.entries(walscopeExercises.captions).map(([language, all]) => [
    language,
    Object.fromEntries(Object.entries(all).filter(isSaid)),
  ]);
  return pageWith(title, { parts: [], assignment: handout }, Object.fromEntries(captions));
}

const SCRIPT = '<script src="walscope.js"></script>\n';

/** Inside a script element nothing can be escaped. @param {string} text */
const fitsScript = (text) => !/<\/?script|<!--/i.test(text);

/** Markdown would take a blank line for the end of the HTML. @param {string} text */
const inScript = (text) => `<script type="text/plain">\n${text.trim().replace(/\n\s*\n/g, '\n')}\n</script>`;

/** @param {number} step */
const startAt = (step) => (step > 1 ? ` step="${step}"` : '');

/** @type {(text: string, lesson: string | undefined, step: number) => string} */
export function embedSnippet(text, lesson, step) {
  if (lesson) return `${SCRIPT}<wal-scope lesson="${lesson}"${startAt(step)}></wal-scope>`;
  if (fitsScript(text)) return `${SCRIPT}<wal-scope${startAt(step)}>${inScript(text)}</wal-scope>`;
  const oneLine = escapeHtml(text).replace(/[\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
  return `${SCRIPT}<wal-scope${startAt(step)} scenario="${oneLine}"></wal-scope>`;
}

/** There is none for texts that a script element cannot hold. @type {(texts: string[], meaning: string, step: number) => string | undefined} */
export function comparisonSnippet(texts, meaning, step) {
  if (!texts.every(fitsScript)) return undefined;
  const attributes = `${startAt(step)}${meaning && ` meaning="${escapeHtml(meaning)}"`}`;
  return `${SCRIPT}<wal-scope-compare${attributes}>${texts.map(inScript).join('')}</wal-scope-compare>`;
}
