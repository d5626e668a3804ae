// The whole run as an animated GIF, for slide programs that take no HTML.

import { createGlue } from '#build/gif/glue.js';
import { extras } from '../../content/extras.js';
import { compile } from '../../engine/instance.js';
import { rasterise, SIZE } from './still.js';

/** @import { AnyCamera } from './studio.js' */

/** Milliseconds of playback in each frame. GIF counts in hundredths of a second. */
const FRAME = 80;
const SCALE = 0.75;
/** A reader needs longer at the end of a step than a presenter does. */
const HOLD = 1600;
const LONGEST = 5 * 60_000;
const LONGEST_DELAY = 0xffff;

/** @type {(camera: AnyCamera, progress: (part: number) => void) => Promise<Blob>} */
export async function animate(camera, progress) {
  const { player } = camera;
  await camera.catchUp();
  const { length, steps } = player.outline;
  if (length > LONGEST) throw new Error(camera.t('export.too_long', { minutes: LONGEST / 60_000 }));
  const encoder = createGlue();
  await encoder.default({ module_or_path: await compile((await extras()).packs.gif) });
  const [width, height] = [SIZE.width * SCALE, SIZE.height * SCALE];
  const gif = new encoder.Animation(width, height);
  /** @type {(svg: string, delay: number) => Promise<void>} */
  const write = async (svg, delay) => {
    const { data } = (await rasterise(svg, SCALE)).getImageData(0, 0, width, height);
    gif.add(new Uint8Array(data.buffer), Math.min(delay / 10, LONGEST_DELAY));
  };
  let pending = { svg: '', delay: 0 };
  for (let at = 0; at < length + FRAME; at += FRAME) {
    player.scrub(Math.min(at, length));
    await camera.catchUp();
    const svg = await camera.frame();
    if (svg !== pending.svg) {
      if (pending.svg) await write(pending.svg, pending.delay);
      pending = { svg, delay: 0 };
    }
    const rests = at >= length || steps.some(({ end = -1 }) => end <= at && at < end + FRAME);
    pending.delay += FRAME + (rests ? HOLD : 0);
    progress(at / (length + FRAME));
  }
  await write(pending.svg, pending.delay);
  return new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (gif.finish())], { type: 'image/gif' });
}
