// The runs behind a scenario's sweeps. Dragging a knob does not change the sweep across that knob,
// so each is kept for as long as the text and the other knobs stay.

/** @import { Outline, Simulation, Sweeper, SweepPoint } from '#core' */

/** @typedef {{ key: string, points: SweepPoint[], sweeper?: Sweeper }} Entry `sweeper` is there until it is done */

export class Sweeps {
  /** @type {Entry[]} */
  #entries = [];
  #text = '';

  get busy() {
    return this.#entries.some(({ sweeper }) => sweeper);
  }

  /** For each sweep, the points found so far. */
  get points() {
    return this.#entries.map(({ points }) => points);
  }

  /** @type {(simulation: Simulation, outline: Outline, text: string) => void} */
  follow(simulation, { knobs, sweeps }, text) {
    const old = this.#entries;
    this.#entries = sweeps.map(({ knob }, index) => {
      const key = JSON.stringify(knobs.map(({ stops, at }, other) => (other === knob ? '' : stops[at].text)));
      const holds = text === this.#text && old[index]?.key === key;
      return holds ? old[index] : { key, points: [], sweeper: simulation.sweeper(index) };
    });
    this.#text = text;
    for (const entry of old) if (!this.#entries.includes(entry)) entry.sweeper?.free();
  }

  /** Makes some moves, and returns whether all is done. @param {number} moves */
  work(moves) {
    const entry = this.#entries.find(({ sweeper }) => sweeper);
    if (!entry?.sweeper) return true;
    const isDone = entry.sweeper.work(moves);
    entry.points = entry.sweeper.points();
    if (isDone) {
      entry.sweeper.free();
      entry.sweeper = undefined;
    }
    return !this.busy;
  }

  free() {
    for (const { sweeper } of this.#entries.splice(0)) sweeper?.free();
  }
}
