// A frame as a standalone picture.

import { zipSync } from 'fflate';
import { render } from 'lit';
import { questionInWords } from '../../element/controls/question.js';
import { Player } from '../../player/player.js';
import { columnsFor } from '../../stage/grid.js';
import { drawStage } from '../../stage/stage.js';
import { wrap } from '../../stage/text.js';

/** @import { Snapshot } from '#core' */
/** @import { Scope } from '../../element/controller.js' */

export const SIZE = { width: 1280, height: 720, stage: 600 };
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
/** The most steps that get a still. */
const MOST_STILLS = 200;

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

/** Draws frames out of sight, with a player of its own, so that the stage can go on. */
export class Camera {
  #studio = Object.assign(document.createElement('div'), { className: 'offstage' });
  /** @type {Player | undefined} */
  #player;

  /** @param {Scope} scope */
  constructor({ screen, player }) {
    this.screen = screen;
    this.source = /** @type {Player} */ (player);
    document.body.append(this.#studio);
  }

  get player() {
    this.#player ??= new Player(this.source.engine, this.source.text);
    return this.#player;
  }

  close() {
    this.#studio.remove();
    this.#player?.free();
  }

  /** Waits until the player has got where it is going, and lets the page breathe. @param {AbortSignal} signal */
  async catchUp(signal) {
    do {
      await new Promise((resolve) => setTimeout(resolve));
      signal.throwIfAborted();
      this.player.advance(0);
    } while (this.player.busy);
  }

  /** The player's present frame. */
  frame() {
    const rows = this.screen.partsOf(undefined).has('rows');
    const columns = columnsFor(SIZE.width / SIZE.stage);
    return this.shoot(this.player.simulation.snapshot({ rows, columns }), this.player);
  }

  /** An SVG file, with every style written out as an attribute. @param {Snapshot} snapshot */
  shoot(snapshot, player = this.source) {
    const { width, height, stage } = SIZE;
    const { screen } = this;
    render(drawStage(snapshot, { t: screen.t, parts: screen.partsOf(snapshot), aspect: width / stage }), this.#studio);
    const drawn = /** @type {SVGSVGElement} */ (this.#studio.querySelector('svg'));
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
    const { backgroundColor, color, fontFamily } = getComputedStyle(document.body);
    const caption = screen.captionOf(snapshot, false);
    const question = player.takenOver || player.midStep ? '' : questionInWords(screen.t, player.outline, snapshot.step);
    const wrapped = (/** @type {string} */ words, /** @type {number} */ most) =>
      wrap(words, width - 80, { size: 30 }, most);
    const lines = question ? [...wrapped(caption, 2), ...wrapped(question, 1)] : wrapped(caption, 3);
    const picture = element('svg', { viewBox: `0 0 ${width} ${height}`, width, height, lang: screen.t.language });
    picture.append(Object.assign(element('title', {}), { textContent: caption }));
    picture.append(element('rect', { width, height, fill: plain(backgroundColor) }));
    const [, , w, h] = (drawn.getAttribute('viewBox') ?? '').split(' ').map(Number);
    const scale = Math.min(width / w, stage / h);
    const group = element('g', { transform: `translate(0 ${(stage - h * scale) / 2}) scale(${scale})` });
    group.append(...copy.childNodes);
    picture.append(group);
    for (const [index, textContent] of lines.entries()) {
      const y = (stage + height) / 2 + 4 + (index - (lines.length - 1) / 2) * 36;
      const type = { 'font-family': fontFamily, 'font-size': 30, 'font-weight': 600, 'text-anchor': 'middle' };
      picture.append(Object.assign(element('text', { x: width / 2, y, fill: plain(color), ...type }), { textContent }));
    }
    // Comments are the template's own; XML has no way to hold most control characters.
    return new XMLSerializer().serializeToString(picture).replace(/<!--.*?-->|[^\P{Cc}\n]/gu, '');
  }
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

/** A ZIP file with each step at rest, as PNG and as SVG. @type {(camera: Camera, progress: (part: number) => void, signal: AbortSignal) => Promise<Blob>} */
export async function stillsOfSteps(camera, progress, signal) {
  const count = Math.max(camera.player.outline.step_count, 1);
  if (count > MOST_STILLS) throw new Error(camera.screen.t('export.too_many', { most: MOST_STILLS }));
  /** @type {import('fflate').Zippable} */
  const files = {};
  for (let step = 1; step <= count; step++) {
    camera.player.showStep(step);
    await camera.catchUp(signal);
    const [name, svg] = [`step-${String(step).padStart(2, '0')}`, camera.frame()];
    files[`${name}.png`] = [new Uint8Array(await (await toPng(svg)).arrayBuffer()), { level: 0 }];
    files[`${name}.svg`] = new TextEncoder().encode(svg);
    progress(step / count);
  }
  return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (zipSync(files))], { type: 'application/zip' });
}
