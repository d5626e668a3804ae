// A model's own part of the stage: one renderer for each type of card.

import { primaryCard, standbyCard } from './postgres.js';
import { raftCard } from './raft.js';
import { replicaCard } from './replica.js';

/** @import { NodeView } from '#core' */
/** @import { Box } from '../geometry.js' */
/** @import { View } from '../stage.js' */

/**
 * @typedef {object} CardKind
 * @property {(view: View, node: NodeView, box: Box) => { text: string, classes: string }} badge
 *   what stands opposite the name
 * @property {(view: View, node: NodeView, id: number, box: Box) => unknown} draw
 * @property {(node: NodeView, box: Box, name: string) => Box | undefined} spot
 *   a named place on the card, for chips to fly to and for `point`
 */

/** @type {Record<string, CardKind>} */
export const CARDS = {
  postgres_primary: primaryCard,
  postgres_standby: standbyCard,
  wal_shipping: replicaCard,
  async: replicaCard,
  isr: replicaCard,
  raft: raftCard,
};
