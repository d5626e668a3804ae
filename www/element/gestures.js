// Turns presses on the stage, and keys, into what they mean.

import { bytesMenu } from './controls/bytes.js';
import { clientMenu, linkMenu, nodeMenu, quickCommit } from './controls/menus.js';
import { JUMPS } from './controls/more.js';
import { namesMenu } from './controls/names.js';

/** @import { Snapshot } from '#core' */
/** @import { Player } from '../player/player.js' */

const MENUS = { node: nodeMenu, client: clientMenu, link: linkMenu, names: namesMenu, bytes: bytesMenu };

/**
 * What pressing a part of the stage does: it makes a statement, or it opens a menu.
 * @param {Snapshot} snapshot
 * @param {string} action
 * @param {number} id
 * @param {boolean} wantsMenu a link is cut at one press, so its menu takes the other button
 */
export function meaningOfPress(snapshot, action, id, wantsMenu) {
  const { nodes, links, clients } = snapshot.scene;
  if (action === 'commit') return quickCommit(snapshot, clients[id]);
  if (action === 'cancel') return `cancel ${clients[id].name}`;
  if (action === 'link' && !wantsMenu) {
    const { from, to, cut } = links[id];
    // The teaching models isolate whole nodes.
    const end = nodes[nodes[from].flags.includes('isolated') ? from : to];
    if (snapshot.ticks) return `${cut === undefined ? 'isolate' : 'heal'} ${end.name}`;
    return `${cut === undefined ? 'cut' : 'heal'} ${nodes[from].name} ${nodes[to].name}`;
  }
  return MENUS[/** @type {keyof typeof MENUS} */ (action)];
}

/** @type {Record<string, (player: Player) => unknown>} */
const KEYS = {
  ArrowRight: (player) => player.next(),
  ArrowDown: (player) => player.next(),
  PageDown: (player) => player.next(),
  ArrowLeft: (player) => player.previous(),
  ArrowUp: (player) => player.previous(),
  PageUp: (player) => player.previous(),
  'Shift+ArrowRight': (player) => player.jump(true, JUMPS.event),
  'Shift+ArrowLeft': (player) => player.jump(false, JUMPS.event),
  Home: (player) => player.showStep(0),
  End: (player) => player.finish(),
  Space: (player) => (player.playing || player.seeking ? player.stop() : player.play()),
  KeyW: (player) => player.jump(true, JUMPS.wake),
  KeyX: (player) => player.jump(true, JUMPS.fault),
  KeyT: (player) => player.jump(true, JUMPS.fork),
  'Shift+KeyW': (player) => player.jump(false, JUMPS.wake),
  'Shift+KeyX': (player) => player.jump(false, JUMPS.fault),
  'Shift+KeyT': (player) => player.jump(false, JUMPS.fork),
  'Control+KeyZ': (player) => player.undo(),
  'Control+Shift+KeyZ': (player) => player.redo(),
  'Control+KeyY': (player) => player.redo(),
};

/** Whether an input method has the key. Safari tells of a composition's last key by 229 alone. @param {KeyboardEvent} event */
export const isComposing = (event) => event.isComposing || event.key === 'Process' || event.keyCode === 229;

/** Whether the key belongs to a field that is being typed in. @param {KeyboardEvent} event */
export function isTyping(event) {
  const target = event.composedPath()[0];
  const field =
    target instanceof HTMLElement && (target.isContentEditable || target.matches('textarea, input:not([type=range])'));
  return field || isComposing(event);
}

/**
 * What a key does to the player, if anything. A result of `false` means that the lesson has no more
 * in that direction, so the key is the deck's.
 * @param {KeyboardEvent} event
 */
export function meaningOfKey(event) {
  const target = /** @type {Element} */ (event.composedPath()[0]);
  const letter = /^[a-z]$/i.test(event.key) ? `Key${event.key.toUpperCase()}` : undefined;
  const name = event.key === ' ' ? 'Space' : (letter ?? (event.code.startsWith('Key') ? event.code : event.key));
  const taken =
    name === 'Space'
      ? 'button, select, a, summary, [role=button]'
      : name.startsWith('Page')
        ? ':not(*)'
        : 'select, input';
  if (isTyping(event) || event.altKey || target.matches?.(taken)) return undefined;
  return KEYS[`${event.ctrlKey || event.metaKey ? 'Control+' : ''}${event.shiftKey ? 'Shift+' : ''}${name}`];
}
