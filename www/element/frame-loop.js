// Asks for animation frames only while something moves.

/** After a long gap between frames, playback goes on from where it was. */
const LONGEST_FRAME = 100;

export const wantsNoMotion = () => matchMedia('(prefers-reduced-motion: reduce)').matches;

export class FrameLoop {
  #request = 0;
  /** @type {number | undefined} */
  #lastFrame;
  #onFrame;

  /** @param {(elapsed: number) => void} onFrame gets the milliseconds since the frame before */
  constructor(onFrame) {
    this.#onFrame = onFrame;
  }

  /** Call it after each drawing. @param {boolean} moving */
  keepGoing(moving) {
    if (moving) this.#request ||= requestAnimationFrame((now) => this.#tick(now));
    else this.stop();
  }

  stop() {
    cancelAnimationFrame(this.#request);
    this.#request = 0;
    this.#lastFrame = undefined;
  }

  /** @param {number} now */
  #tick(now) {
    const elapsed = Math.min(now - (this.#lastFrame ?? now), LONGEST_FRAME);
    this.#request = 0;
    this.#lastFrame = now;
    this.#onFrame(elapsed);
  }
}
