// A snapshot has the state after a whole move, while the move's happenings are shown one after
// another. What one of them brings about stays off the stage until its turn.

/** @import { Happening } from '#core' */
/** @import { View } from './stage.js' */

/**
 * How far the last happening of `kind` on `node` has been shown: 1 if there is none.
 * @type {(view: View, kind: string, node: number, matches?: (happening: Happening) => boolean) => number}
 */
export const shownSoFar = ({ snapshot }, kind, node, matches = () => true) =>
  snapshot.motions.findLast(({ happening }) => happening.kind === kind && happening.node === node && matches(happening))
    ?.progress ?? 1;
