// A scenario's own sentences, in the viewer's language.

import { narrate } from './narrator.js';

/** @import { Snapshot } from '#core' */
/** @import { Wording } from '../messages/wording.js' */
/** @import { Player } from './player.js' */

/** A title or a caption. Those of a story that the search found come as messages. @type {(t: Wording, player: Pick<Player, 'engine' | 'outline'>, english: string) => string} */
export function translate(t, { engine, outline }, english) {
  const sentences = engine
    .readStory(outline.title ?? '', english)
    ?.map(({ key, values }) => t(key, Object.fromEntries(values.map(([name, words]) => [name, t.list(words)]))));
  return sentences?.join(' ') ?? t.caption(english);
}

/** The scenario's own sentence, or else the narrator's. @type {(t: Wording, player: Player, snapshot: Snapshot, interactive: boolean) => string} */
export const captionOf = (t, player, snapshot, interactive) =>
  snapshot.caption ? translate(t, player, snapshot.caption) : narrate(t, snapshot, interactive);
