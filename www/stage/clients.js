// Each client's card: its last commit, and what it has been told.

import { nothing, svg } from 'lit';
import { TRAITS } from './cards/traits.js';
import { centre, clamp, round } from './geometry.js';
import { nameWithin } from './names.js';
import { button, chipWidth, drawChip, label, rect, tab } from './shapes.js';
import { widthOf, wrap } from './text.js';

/** @import { ClientView } from '#core' */
/** @import { Box, Point } from './geometry.js' */
/** @import { View } from './stage.js' */

const BUSY = ['running', 'blocked', 'waiting', 'woken', 'parked'];
/** @type {Record<string, string>} */
const TONES = {
  ok: 'ok',
  woken: 'ok',
  warned: 'wait',
  waiting: 'wait',
  blocked: 'wait',
  parked: 'wait',
  failed: 'bad',
};

/** The happenings during which a statement or its answer is crossing the stage. */
const UNDERWAY = ['insert', 'answer', 'release', 'drain', 'read', 'encoded', 'acknowledged', 'failed'];

/** @param {ClientView} client */
export const isBusy = (client) => BUSY.includes(client.status);

/** @type {(box: Box) => boolean} */
const isLow = (box) => box.h < 60;

/** The room that the + button takes. */
const QUICK = 34;

/** Whether a card is so low that its chip and its button stand side by side. @param {Box} box */
const isFlat = (box) => box.h < 50;

/** Where its chip sits. @type {(view: View, box: Box) => Point} */
export const chipPlace = ({ interactive }, box) => ({
  x: box.x + box.w - (isLow(box) ? 28 : 34) - (isFlat(box) && interactive ? QUICK : 0),
  y: box.y + (isFlat(box) ? box.h / 2 : isLow(box) ? 15 : 22),
});

/** @type {(view: View, client: ClientView) => { text: string, tone: string }} */
export function standing({ t, snapshot, parts }, client) {
  const { status, verb, chip, read, load } = client;
  if (load) return { text: t('client.load', { commits: t.number(load.commits) }), tone: 'muted' };
  // The model has answered, but the answer is still on its way across the stage.
  const underway = snapshot.motions.find(
    ({ happening, progress }) => happening.client === client.id && progress < 0.95 && UNDERWAY.includes(happening.kind),
  );
  if (underway) {
    const woken = status === 'woken';
    return { text: t(woken ? 'client.woken' : 'client.running'), tone: woken ? 'ok' : 'muted' };
  }
  if (chip && snapshot.lost.shown.includes(chip.number)) return { text: t('client.lost'), tone: 'bad' };
  if (read && status === 'ok') return { text: `${read.key} = ${read.value ?? t('client.no_row')}`, tone: 'ink' };
  const tone = TONES[status] ?? 'muted';
  if (status === 'ok' && client.took !== undefined && parts.has('latency'))
    return { text: t('client.took', { time: t.duration(client.took, false) }), tone };
  if (status === 'waiting' && client.queue)
    return { text: t(`client.waits_for.${client.queue}`, client, 'client.waits_for'), tone };
  if (status === 'failed' && snapshot.ticks) return { text: t('client.failed.ticks'), tone };
  if (status === 'woken') return { text: t(`client.ok.${verb}`, {}, 'client.ok'), tone };
  return { text: t(`client.${status}.${verb}`, {}, `client.${status}`), tone };
}

/** @type {(view: View) => unknown} */
export function drawClients(view) {
  const { clients, more_clients: more } = view.snapshot.scene;
  const boxes = view.layout.clients;
  const last = boxes.at(-1);
  return [
    boxes.map((box, index) => drawClient(view, clients[index], index, box)),
    more > 0 && last
      ? label(view.t('client.more', { count: more }), last.x + 10, last.y + last.h + 9, { size: 15, classes: 'muted' })
      : nothing,
  ];
}

/** @type {(view: View, client: ClientView, index: number, box: Box) => unknown} */
function drawClient(view, client, index, box) {
  const { t, snapshot, layout } = view;
  const { text, tone } = standing(view, client);
  const low = isLow(box);
  const flat = isFlat(box);
  const node = client.node === undefined ? undefined : layout.nodes[client.node];
  // A cord to a node further right would cross the cards in between, so there it is named instead.
  const adjacent = node && node.x > box.x + box.w && node.x - box.x - box.w < 80;
  const name = client.load ? t('client.load.name', client.load) : client.name;
  const chipRoom = client.chip ? chipWidth(client.chip) + 12 : 0;
  const hostRoom = Math.max(box.w - 24 - chipRoom - widthOf(t('client.on', { name, node: '' }), { size: 20 }), 44);
  const host =
    client.node === undefined || adjacent
      ? undefined
      : nameWithin(snapshot.scene.nodes, client.node, hostRoom, [20]).text;
  // The usual level goes without saying, and so does one that a client is named after.
  const level = TRAITS[snapshot.model].levels && !low && ![name, 'on'].includes(client.level) ? client.level : '';
  const title = host ? t('client.on', { name, node: host }) : name;
  const quick = view.interactive && !client.load;
  const quickRoom = quick ? QUICK : 0;
  // The server's words stand under the card, if there is room.
  const floor = layout.clients[index + 1]?.y ?? Object.values(layout.figures)[0]?.y ?? layout.height;
  const room =
    box.x + box.w < Math.min(...layout.nodes.map(({ x }) => x))
      ? Math.min(Math.floor((floor - box.y - box.h - 8) / 21), 9)
      : 0;
  const words =
    room > 1 && client.message && text !== t('client.lost') ? wrap(client.message, box.w, { size: 18 }, room) : [];
  const [large, small] = flat ? [17, 16] : low ? [20, 18] : [host ? 20 : 22, 19];
  const card = [
    rect(box, `card client-card ${tone}`, 12),
    label(title, box.x + 12, box.y + (low ? box.h * 0.29 : 22), {
      size: large,
      classes: 'name',
      width: box.w - 20 - chipRoom - (flat ? quickRoom : 0),
    }),
    label(text, box.x + 12, box.y + (low ? box.h * 0.73 : 53), {
      size: small,
      classes: `status strong ${tone}`,
      width: box.w - 16 - quickRoom - (flat ? chipRoom : 0),
    }),
    words.map((words, line) => label(words, box.x + 2, box.y + box.h + 18 + line * 21, { size: 18, classes: tone })),
    svg`<title>${client.message ?? ''}</title>`,
  ];
  const sending = snapshot.motions.some(
    ({ happening, progress }) =>
      ['insert', 'encoded'].includes(happening.kind) && happening.client === client.id && progress === 0,
  );
  const place = chipPlace(view, box);
  return svg`<g class="client" data-client=${client.name} data-status=${client.status}>
    ${adjacent ? cord(box, node) : nothing}
    ${button(view, 'client', index, t('client.button', { name: title, status: text }), card)}
    ${level ? tab(level, box, 'level mono muted') : nothing}
    ${client.chip && !sending ? drawChip(view, client.chip, { ...place, x: place.x + 22 - chipWidth(client.chip) / 2 }, 'applied', low && !flat ? 24 : 30) : nothing}
    ${quick ? quickButton(view, client, index, { x: box.x + box.w - 21, y: flat ? place.y : box.y + box.h - (low ? 14 : 18) }, low && !flat ? 11 : 13) : nothing}
  </g>`;
}

/** @type {(client: Box, node: Box) => unknown} */
function cord(client, node) {
  const [x, y] = [client.x + client.w, centre(client).y];
  const [half, end] = [round((x + node.x) / 2), round(clamp(y, node.y + 20, node.y + node.h - 20))];
  return svg`<path class="cord" d="M${round(x)} ${round(y)}C${half} ${round(y)} ${half} ${end} ${round(node.x)} ${end}" />`;
}

/** One press commits a row, or cancels the wait. @type {(view: View, client: ClientView, index: number, at: Point, radius: number) => unknown} */
function quickButton(view, client, index, { x, y }, radius) {
  if (isBusy(client) && view.snapshot.ticks) return nothing;
  const action = isBusy(client) ? 'cancel' : 'commit';
  const sign = isBusy(client) ? 'm-5 -5l10 10m0 -10l-10 10' : 'm-7 0h14m-7 -7v14';
  const name = view.t(`client.${action}.button`, client);
  const shapes = svg`<circle class="quick" cx=${round(x)} cy=${round(y)} r=${radius} />
    <path class="sign" d="M${round(x)} ${round(y)}${sign}" /><title>${name}</title>`;
  return button(view, action, index, name, shapes);
}
