// Where everything stands: clients on the left, then the nodes from the first primary
// rightwards, and the figures below. If that needs more room, the whole picture is scaled down.

import { TRAITS } from './cards/traits.js';
import { blend, clamp, ease, lerp } from './geometry.js';

/** @import { Arrangement, Snapshot } from '#core' */
/** @import { Traits } from './cards/traits.js' */
/** @import { Figure } from './figures/index.js' */
/** @import { Box } from './geometry.js' */

/**
 * @typedef {object} Layout
 * @property {number} width
 * @property {number} height
 * @property {Box[]} nodes
 * @property {Box[]} clients
 * @property {number} [corridor] the room between two columns of nodes
 * @property {Record<string, Box>} figures by name, from top to bottom
 * @property {number} rowHeight of the grid
 * @property {number} columns how many the whole grid has; a fraction while it scrolls
 */

/** For each node, the one that it stands to the right of. @typedef {(number | undefined)[]} Homes */

const MARGIN = 20;
const GAP = 12;
/** The stage's own size at 1280x720, where one unit is one pixel. */
const USUAL = { width: 1280, height: 540 };
const CARD = { root: 142, follower: 116, compact: 48, rows: 58 };
export const GRID = { head: 30, foot: 32 };
/** A stage narrower than this, as beside a panel or on a 4:3 screen, is larger with its clients on top. */
export const UPRIGHT = 1.75;

const WIDE = { client: 216, clientGap: 52, root: 400, link: 290, follower: 280 };
const NARROW = { client: 200, clientGap: 20, root: 336, link: 132, follower: 210 };

/** Whether a card is too low for anything but one line. @param {Box} box */
export const isCompact = (box) => box.h < 90;

/** The room at the foot of a card for its rows. @type {(box: Box, parts: Set<string>) => number} */
export const rowsHeight = (box, parts) => (parts.has('rows') && box.h > 160 ? CARD.rows : 0);

/** The nodes that stand to the right of each, and those in the first column. @param {Homes} homes */
function forest(homes) {
  const ids = [...homes.keys()];
  const roots = ids.filter((id) => homes[id] === undefined);
  const children = ids.map((parent) => ids.filter((id) => homes[id] === parent));
  /** @type {(id: number) => number} */
  const column = (id) => (homes[id] === undefined ? 0 : 1 + column(homes[id]));
  return { roots, children, columns: ids.map(column) };
}

/** The widths of the columns, which a primary's card takes more of. @type {(size: typeof WIDE, leads: boolean[]) => number[]} */
function columnWidths({ root, follower }, leads) {
  const primaries = leads.filter(Boolean).length;
  // Several primaries share the room that one would have had beside its followers.
  const wide = primaries > 1 ? Math.max((root + follower) / 2, NARROW.root) : root;
  return leads.map((isLed) => (isLed ? wide : follower));
}

/** @type {(values: number[], gap: number) => number} */
const stacked = (values, gap) => values.reduce((sum, value) => sum + value + gap, -gap);

/** The height of a card that has much to show, with these parts of it. @type {(traits: Traits, parts: Set<string>) => number} */
const tallHeight = ({ tall, bytes = 0 }, parts) =>
  (parts.has('bytes') ? bytes : 0) + (parts.has('queues') ? tall : CARD.root);

/** @type {(arrangement: Arrangement, homes: Homes, parts: Set<string>, aspect: number, traits: Traits, figures: Figure[]) => Layout} */
function arrange(arrangement, homes, parts, aspect, traits, figures) {
  const { places } = arrangement;
  const { roots, children, columns } = forest(
    places.map(({ upstream }, id) => (traits.keepsPlaces ? homes[id] : upstream)),
  );
  const depth = Math.max(1, ...columns);
  const leads = Array.from({ length: depth + 1 }, (_, column) =>
    places.some(({ upstream }, id) => columns[id] === column && upstream === undefined),
  );
  const upright = aspect < UPRIGHT;
  const narrow = { ...NARROW, follower: traits.leastFollower ?? NARROW.follower };
  const usual = depth > 1 || upright ? narrow : WIDE;
  const clientCount = parts.has('clients') ? arrangement.clients : 0;
  // A flat client's card has its chip and its button side by side.
  const least = clientCount > 5 ? { ...usual, client: 236, clientGap: Math.min(usual.clientGap, 32) } : usual;
  const compact = children.filter((below) => below.length === 0).length > (upright ? 5 : 3);
  const gap = compact ? 6 : GAP;

  const heights = places.map(({ upstream, tall }) => {
    const rows = parts.has('rows') ? CARD.rows : 0;
    if (tall && tallHeight(traits, parts) > CARD.root) return tallHeight(traits, parts) + rows;
    if (upstream !== undefined) return compact ? CARD.compact : CARD.follower + rows;
    return compact && roots.length > 3 ? CARD.compact : CARD.root + rows;
  });
  /** @type {(id: number) => number} */
  const band = (id) => Math.max(heights[id], stacked(children[id].map(band), gap));
  const treesHeight = stacked(roots.map(band), GAP);

  const clientHeight = clientCount > 5 ? 40 : clientCount > 4 ? 54 : 72;
  const perRow = upright ? 3 : 1;
  const clientsHeight = Math.ceil(clientCount / perRow) * (clientHeight + 6);
  const [beside, above] = upright || !clientCount ? [0, clientsHeight] : [least.client + least.clientGap, 0];

  const rowHeight = places.length > 5 ? 27 : places.length > 3 ? 34 : 42;
  const figureHeights = figures.map(({ height }) => height ?? GRID.head + places.length * rowHeight + GRID.foot);
  const below = stacked(figureHeights, GAP) + GAP;
  const neededHeight = 2 * GAP + above + Math.max(treesHeight, beside ? clientsHeight : 0) + below;
  const across = (/** @type {typeof WIDE} */ size) =>
    2 * MARGIN + beside + stacked(columnWidths(size, leads), size.link);
  const width = Math.max(
    across(least),
    neededHeight * aspect,
    upright ? 0 : Math.min(USUAL.width, USUAL.height * aspect),
  );
  const height = Math.min(width / aspect, neededHeight * 1.5);
  const area = { y: GAP + above, h: height - 2 * GAP - above - below };

  // Spare width widens narrow cards and then the links, and spare height goes between the cards.
  const widened = clamp((width - across(least)) / Math.max(across(WIDE) - across(least), 1), 0, 1);
  const widen = (/** @type {keyof typeof WIDE} */ part) => lerp(least[part], WIDE[part], widened);
  const size = { ...least, root: widen('root'), link: widen('link'), follower: widen('follower') };
  const spare = width - across(size);
  const link = size.link + Math.min(spare, 260) / depth;
  const widths = columnWidths(size, leads);
  const left = MARGIN + (spare - Math.min(spare, 260)) / 2;
  /** @type {Box[]} */
  const nodes = [];
  /** @type {(ids: number[], x: number, top: number, room: number, isRoot: boolean) => void} */
  const place = (ids, x, top, room, isRoot) => {
    const apart = isRoot ? GAP : gap;
    const extra = (room - stacked(ids.map(band), apart)) / ids.length;
    let y = top;
    for (const id of ids) {
      const [own, w] = [band(id) + extra, widths[columns[id]]];
      const h =
        heights[id] >= traits.tall && traits.stretch ? Math.min(own, heights[id] + traits.stretch) : heights[id];
      nodes[id] = { x, y: y + (own - h) / 2, w, h };
      const spread = Math.min(own, Math.max(h, band(id) + 60));
      place(children[id], x + w + link, y + (own - spread) / 2, spread, false);
      y += own + apart;
    }
  };
  place(roots, left + beside, area.y, area.h, true);

  const pitch = upright ? clientHeight + 6 : clamp(area.h / clientCount, clientHeight + 6, clientHeight + 30);
  const clientWidth = upright ? (width - 2 * MARGIN + 8) / perRow - 8 : size.client;
  const top = upright ? GAP : area.y + (area.h - pitch * clientCount + pitch - clientHeight) / 2;
  const clients = Array.from({ length: clientCount }, (_, index) => ({
    x: upright ? MARGIN + (index % perRow) * (clientWidth + 8) : left,
    y: top + Math.floor(index / perRow) * pitch,
    w: clientWidth,
    h: clientHeight,
  }));
  const boxes = figures.map(({ name }, index) => {
    const y = height - GAP - stacked(figureHeights.slice(index), GAP);
    return [name, { x: MARGIN, y, w: width - 2 * MARGIN, h: figureHeights[index] }];
  });
  return {
    width,
    height,
    nodes,
    clients,
    corridor: link,
    figures: Object.fromEntries(boxes),
    rowHeight,
    columns: arrangement.columns,
  };
}

/**
 * The layout of one frame. While the arrangement changes, it lies between the old and the new.
 * @param {Snapshot} snapshot
 * @param {Set<string>} parts
 * @param {number} aspect the stage's width over its height
 * @param {Figure[]} figures
 * @returns {Layout}
 */
export function layOut({ arrangement, homes, moving, model }, parts, aspect, figures) {
  const to = arrange(arrangement, homes, parts, aspect, TRAITS[model], figures);
  if (!moving) return to;
  const from = arrange(moving.from, homes, parts, aspect, TRAITS[model], figures);
  const part = ease(moving.progress);
  /** @type {(old: Box[], boxes: Box[]) => Box[]} */
  const moved = (old, boxes) => boxes.map((box, index) => blend(old[index] ?? box, box, part));
  return {
    width: lerp(from.width, to.width, part),
    height: lerp(from.height, to.height, part),
    nodes: moved(from.nodes, to.nodes),
    clients: moved(from.clients, to.clients),
    corridor: to.corridor,
    figures: Object.fromEntries(figures.map(({ name }) => [name, blend(from.figures[name], to.figures[name], part)])),
    rowHeight: Math.min(from.rowHeight, to.rowHeight),
    columns: lerp(from.columns, to.columns, part),
  };
}
