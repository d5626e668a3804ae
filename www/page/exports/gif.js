// The whole run as an animated GIF, for slide programs that take no HTML.

import { applyPalette, GIFEncoder, quantize } from 'gifenc';
import { rasterise } from './still.js';

/** @import { Camera } from './still.js' */

/** Milliseconds of playback in each frame. GIF counts in hundredths of a second. */
const FRAME = 80;
const SCALE = 0.75;
/** A reader needs longer at the end of a step than a presenter does. */
const HOLD = 1600;
const LONGEST = 5 * 60_000;

/** @type {(camera: Camera, progress: (part: number) => void, signal: AbortSignal) => Promise<Blob>} */
export async function animate(camera, progress, signal) {
  const { player } = camera;
  await camera.catchUp(signal);
  const { length, steps } = player.outline;
  if (length > LONGEST) throw new Error(camera.screen.t('export.too_long', { minutes: LONGEST / 60_000 }));
  const gif = GIFEncoder();
  /** @type {Uint32Array | undefined} */
  let before;
  /** Only what has changed is stored; the rest shows through. @type {(svg: string, delay: number) => Promise<void>} */
  const write = async (svg, delay) => {
    const context = await rasterise(svg, SCALE);
    const { data, width, height } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
    const [pixels, old] = [new Uint32Array(data.buffer), before];
    const changed = old ? pixels.filter((pixel, at) => pixel !== old[at] || at === 0) : pixels;
    const palette = quantize(new Uint8Array(changed.buffer), 255);
    const indices = applyPalette(data, palette);
    if (old) for (let at = 0; at < pixels.length; at++) if (pixels[at] === old[at]) indices[at] = palette.length;
    const transparency = { transparent: true, transparentIndex: palette.length, dispose: 1 };
    gif.writeFrame(indices, width, height, { palette: [...palette, [0, 0, 0]], delay, ...transparency });
    before = pixels;
  };
  let pending = { svg: '', delay: 0 };
  for (let at = 0; at < length + FRAME; at += FRAME) {
    player.scrub(Math.min(at, length));
    await camera.catchUp(signal);
    const svg = camera.frame();
    if (svg !== pending.svg) {
      if (pending.svg) await write(pending.svg, pending.delay);
      pending = { svg, delay: 0 };
    }
    const rests = at >= length || steps.some(({ end = -1 }) => end <= at && at < end + FRAME);
    pending.delay += FRAME + (rests ? HOLD : 0);
    progress(at / (length + FRAME));
  }
  await write(pending.svg, pending.delay);
  gif.finish();
  return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (gif.bytes())], { type: 'image/gif' });
}
