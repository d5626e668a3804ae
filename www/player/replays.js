// What takes a replay to find out. While the run plays, it is not asked for in every frame.

/** @import { Snapshot, Why, Workings } from '#core' */
/** @import { Player } from './player.js' */

/** In milliseconds. */
const INTERVAL = 500;

/** The commit that the flowcharts follow: the selected one, else one that is pointed at, else the newest. @type {(player: Player, snapshot: Snapshot) => Workings & { commit: number }} */
export function follow({ simulation }, { entry, pointers, commits }) {
  const commit = entry?.chip.number ?? pointers.find((pointer) => pointer.commit)?.commit ?? commits;
  return { commit, ...(commit > 0 && commit <= commits ? simulation.workings(commit) : { wait: [], releases: [] }) };
}

export class Replays {
  /** The story of the selected commit. @type {Why | undefined} */
  why;
  /** @type {ReturnType<typeof follow> | undefined} */
  followed;
  /** @type {Snapshot | undefined} */
  #last;
  #askedAt = 0;

  /**
   * @param {Player} player
   * @param {Snapshot} snapshot
   * @param {boolean} follows whether a flowchart shows
   * @param {boolean} played whether nothing has changed since the last frame but the playhead
   */
  update(player, snapshot, follows, played) {
    const { entry, playhead, events, line, toll } = snapshot;
    const last = this.#last;
    const now = performance.now();
    const isRecent = played && (player.playing ? now < this.#askedAt + INTERVAL : playhead === last?.playhead);
    // Under a load, every frame has new events.
    const hasMoved = !toll && (events !== last?.events || line !== last.line);
    this.#last = snapshot;
    if (!isRecent) this.#askedAt = now;
    if (!isRecent || entry?.fate !== this.why?.entry.fate) this.why = entry && player.simulation.why(entry.chip.number);
    if (!follows) this.followed = undefined;
    else if (!isRecent || hasMoved) this.followed = follow(player, snapshot);
  }
}
