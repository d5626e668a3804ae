// Scenarios baked into a copy of the page, and the snippet that embeds one.

/** @import { Part } from '../saved/course.js' */

const COURSE = 'walscope-course';

/** @param {string} text */
export const escapeHtml = (text) => text.replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);

/** The scenarios that this page was baked with. @returns {Part[]} */
export const bakedCourse = () => JSON.parse(document.getElementById(COURSE)?.textContent ?? '{"parts":[]}').parts;

/** JSON that no script element can end inside. @param {unknown} value */
const scriptSafe = (value) => JSON.stringify(value).replaceAll('<', '\\u003c');

/** One file that needs nothing else. @param {Part[]} parts */
export function bake(parts) {
  const lines = [
    `<!doctype html><html lang="${escapeHtml(document.documentElement.lang)}"><head><meta charset="utf-8">`,
    '<meta name="viewport" content="width=device-width, initial-scale=1"><link rel="icon" href="data:,">',
    `<title>${escapeHtml(parts[0].title)}</title>`,
    `<script type="application/json" id="${COURSE}">${scriptSafe({ version: 1, parts: parts.map(({ title, text }) => ({ title, text })) })}</script></head>`,
    `<body><script>(${walscopePage})()</script></body></html>`,
  ];
  return new Blob([lines.join('\n')], { type: 'text/html' });
}

/** @type {(text: string, lesson: string | undefined, step: number) => string} */
export function embedSnippet(text, lesson, step) {
  const [script, start] = ['<script src="walscope.js"></script>\n', step > 1 ? ` step="${step}"` : ''];
  if (lesson) return `${script}<wal-scope lesson="${lesson}"${start}></wal-scope>`;
  // Inside a script element nothing can be escaped, so such a text goes into an attribute.
  if (/<\/?script|<!--/i.test(text)) {
    const oneLine = escapeHtml(text).replace(/[\r\n]/g, (character) => `&#${character.charCodeAt(0)};`);
    return `${script}<wal-scope${start} scenario="${oneLine}"></wal-scope>`;
  }
  // Markdown would take a blank line for the end of the HTML.
  return `${script}<wal-scope${start}><script type="text/plain">\n${text.trim().replace(/\n\s*\n/g, '\n')}\n</script></wal-scope>`;
}
