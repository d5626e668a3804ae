// Drawings and their words, as one standalone picture.

import { widthOf, wrap } from '../../stage/text.js';

export const SIZE = { width: 1280, height: 720, stage: 600 };
/** The sizes of type that are tried for the words, and the most height that the words may take. */
const WORDS = { sizes: [30, 26, 22, 18, 14], most: 260 };
const SVG = 'http://www.w3.org/2000/svg';
const PAINT = [
  'fill',
  'fill-opacity',
  'stroke',
  'stroke-width',
  'stroke-dasharray',
  'stroke-linecap',
  'stroke-linejoin',
];
const TYPE = ['font-family', 'font-weight', 'font-style', 'paint-order'];
/** Office programs know `rgb()` and not `color()`. @param {string} value */
const plain = (value) =>
  value.replace(
    /color\(srgb ([\d.]+) ([\d.]+) ([\d.]+).*/,
    (_, ...parts) => `rgb(${parts.slice(0, 3).map((part) => Math.round(part * 255))})`,
  );

/** @type {(name: string, attributes: Record<string, string | number>) => SVGElement} */
function element(name, attributes) {
  const made = document.createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  return made;
}

/** A copy of a drawing with every style written out as an attribute, fitted into a box. @type {(drawn: SVGSVGElement, x: number, width: number, height: number) => SVGElement} */
function standalone(drawn, x, width, height) {
  const copy = /** @type {SVGSVGElement} */ (drawn.cloneNode(true));
  const shapes = 'rect, path, circle, line, text';
  const copies = copy.querySelectorAll(shapes);
  for (const [index, shape] of drawn.querySelectorAll(shapes).entries()) {
    const style = getComputedStyle(shape);
    for (const name of shape.tagName === 'text' ? [...PAINT, ...TYPE] : PAINT) {
      const value = style.getPropertyValue(name);
      copies[index].setAttribute(
        name,
        /^rgba\(.* 0\)$/.test(value) ? 'none' : plain(value === 'currentcolor' ? style.color : value),
      );
    }
  }
  const { width: w, height: h } = drawn.viewBox.baseVal;
  const scale = Math.min(width / w, height / h);
  const group = element('g', {
    transform: `translate(${x + (width - w * scale) / 2} ${(height - h * scale) / 2}) scale(${scale})`,
  });
  group.append(...copy.childNodes);
  return group;
}

/** Every word, in the largest type at which all fit. What they need beyond three lines, the stage gives up. @param {string[]} paragraphs */
function setWords(paragraphs) {
  const settings = WORDS.sizes.map((size) => {
    const lines = paragraphs.flatMap((words) => wrap(words, SIZE.width - 80, { size }, Number.POSITIVE_INFINITY));
    return { size, lines, height: Math.max(SIZE.height - SIZE.stage, lines.length * size * 1.2 + 12) };
  });
  return settings.find(({ height }) => height <= WORDS.most) ?? settings[settings.length - 1];
}

/**
 * An SVG file.
 * @param {{ drawn: SVGSVGElement, width: number }[]} figures from left to right
 * @param {string[]} paragraphs the caption, and then what stands under it
 * @param {string} footnote one small line at the bottom
 * @param {string} language
 */
export function compose(figures, paragraphs, footnote, language) {
  const { width, height } = SIZE;
  const { backgroundColor, color, fontFamily } = getComputedStyle(document.body);
  const words = setWords(paragraphs.filter(Boolean));
  const picture = element('svg', { viewBox: `0 0 ${width} ${height}`, width, height, lang: language });
  picture.append(Object.assign(element('title', {}), { textContent: paragraphs[0] }));
  picture.append(element('rect', { width, height, fill: plain(backgroundColor) }));
  const bottom = footnote ? height - 22 : height;
  let x = 0;
  for (const figure of figures) {
    picture.append(standalone(figure.drawn, x, figure.width, bottom - words.height));
    x += figure.width;
  }
  const type = { 'font-family': fontFamily, 'font-size': words.size, 'font-weight': 600, 'text-anchor': 'middle' };
  for (const [index, textContent] of words.lines.entries()) {
    const y = bottom - words.height / 2 + 4 + (index - (words.lines.length - 1) / 2) * words.size * 1.2;
    picture.append(Object.assign(element('text', { x: width / 2, y, fill: plain(color), ...type }), { textContent }));
  }
  if (footnote) {
    const small = {
      ...type,
      'font-size': Math.min(18, (width - 40) / widthOf(footnote, { size: 1 })),
      'font-weight': 400,
    };
    const line = element('text', { x: width / 2, y: height - 12, fill: plain(color), class: 'footnote', ...small });
    picture.append(Object.assign(line, { textContent: footnote }));
  }
  // Comments are the template's own; XML has no way to hold most control characters.
  return new XMLSerializer().serializeToString(picture).replace(/<!--.*?-->|[^\P{Cc}\n]/gu, '');
}

/** @type {(svg: string, scale: number) => Promise<OffscreenCanvasRenderingContext2D>} */
export async function rasterise(svg, scale) {
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(svg.toWellFormed())}` });
  await image.decode();
  const canvas = new OffscreenCanvas(SIZE.width * scale, SIZE.height * scale);
  const context = /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext('2d', { willReadFrequently: true })
  );
  context.drawImage(image, 0, 0, canvas.width, canvas.height);
  return context;
}

/** @param {string} svg */
export const toPng = async (svg) => (await rasterise(svg, 2)).canvas.convertToBlob();
