// The product's main job, with the mouse, from file://.

import {
  choose,
  clickLink,
  client,
  commit,
  expect,
  link,
  load,
  node,
  openHost,
  openPage,
  overlaps,
  scenario,
  snapshot,
  test,
} from './support.js';

const TRIO = `primary pg1; standby pg2; standby pg3; set pg1 synchronous_standby_names = 'ANY 1 (pg2, pg3)'
  client alice on pg1; client bob on pg1`;
const status = (page, name) => client(page, name).locator('.status');
const hurry = (page) => page.getByRole('combobox', { name: 'Speed' }).selectOption('4');

test('the first screen moves by itself and says what to try', async ({ page }) => {
  await openPage(page);
  await expect(page.locator('.caption')).toContainText('Press + to commit');
  await expect(client(page, 'alice').locator('.chip')).toHaveText(/^\s*1/);
  await expect(status(page, 'alice')).toHaveText('✓ committed');
});

for (const [width, height] of [
  [1280, 720],
  [960, 540],
]) {
  test(`a commit is woken, the primary dies, and the timeline forks, at ${width}x${height}`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await openPage(page);
    await load(page, TRIO);
    await clickLink(page, 'pg1 pg2');
    await clickLink(page, 'pg1 pg3');
    await commit(page, 'alice');
    await expect(page.locator('[data-queue=flush] [data-commit="1"]')).toBeVisible();
    await expect(status(page, 'alice')).toHaveText('waits for flush');
    await expect(link(page, 'pg1 pg3').locator('.parcel')).toContainText('0/4000270');

    await hurry(page);
    await clickLink(page, 'pg1 pg3');
    await expect(status(page, 'alice')).toHaveText('✓ committed');
    await expect(page.locator('.caption')).toHaveText('pg3 has flushed commit 1, and its reply wakes alice.');
    await expect(page.locator('[data-queue=flush] .cursor')).toHaveText('≤ 1');
    await expect(page.locator('[data-queue=flush] [data-commit]')).toHaveCount(0);
    await expect(page.locator('.log-row[data-node=pg3] .cell')).toHaveAttribute('data-stage', 'applied');

    await choose(page, 'pg1', 'crash pg1');
    await expect(node(page, 'pg1')).toContainText('crashed');
    await node(page, 'pg2')
      .locator('.card')
      .click({ position: { x: 12, y: 12 } });
    await page.getByRole('button', { name: 'Promote' }).hover();
    await expect(page.locator('.caption')).toHaveText('Promoting pg2 now would lose answered commit 1.');
    await expect(page.locator('.log-row[data-node=pg3] .threatened')).toBeVisible();
    await page.getByRole('button', { name: 'Promote' }).click();
    await expect(node(page, 'pg2')).toContainText('primary · timeline 2');
    await expect(page.locator('.history .loss')).toHaveText('✕ 1 answered commit lost');
    await expect(status(page, 'alice')).toHaveText('✕ told ok, lost');
    await expect(page.locator('.caption')).toHaveText('Commit 1 was answered, but the new timeline never had it.');
    expect(await overlaps(page)).toEqual([]);
    await page.screenshot({ path: test.info().outputPath('fork.png') });
  });

  test(`one to nine nodes fit without overlap at ${width}x${height}`, async ({ page }) => {
    await page.setViewportSize({ width, height });
    await openPage(page);
    for (let count = 1; count <= 9; count++) {
      for (const cascade of [false, true]) {
        const upstream = (id) => (cascade && id > 3 ? `pg${Math.floor(id / 2)}` : 'pg1');
        const standbys = Array.from({ length: count - 1 }, (_, at) => `standby pg${at + 2} from ${upstream(at + 2)}`);
        const setUp = [
          'primary pg1',
          ...standbys,
          "set pg1 synchronous_standby_names = 'ANY 1 (*)'",
          'client alice on pg1',
        ];
        await load(page, `${setUp.join(';')}; write alice k 1; wait 1s`);
        await page.locator('wal-scope').evaluate((element) => element.seek(1000));
        const cards = await page
          .locator('.card, .panel')
          .evaluateAll((all) => all.map((card) => card.getBoundingClientRect().toJSON()));
        expect(cards).toHaveLength(count + 2);
        const meet = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
        expect(cards.filter((a, at) => cards.slice(at + 1).some((b) => meet(a, b)))).toEqual([]);
        expect(await overlaps(page), `${count} nodes, cascade: ${cascade}`).toEqual([]);
      }
    }
  });
}

test('a client commits at any level and cancels, and rows show what is hidden', async ({ page }) => {
  await openPage(page);
  await load(page, `${TRIO}; isolate pg1`);
  await hurry(page);
  await page.getByRole('button', { name: 'More' }).click();
  await page.getByRole('checkbox', { name: 'rows' }).check();
  await page.keyboard.press('Escape');
  await client(page, 'alice')
    .locator('.card')
    .click({ position: { x: 8, y: 8 } });
  await page.getByRole('button', { name: 'remote_apply' }).click();
  await expect(page.locator('[data-queue=apply] [data-commit="1"]')).toBeVisible();
  await expect(node(page, 'pg1').locator('.hidden-row')).toContainText('hidden');
  await page.getByRole('button', { name: 'Cancel the statement of alice' }).click();
  await expect(client(page, 'alice')).toContainText('canceling wait');
  await expect(node(page, 'pg1').locator('.row')).toHaveText('a = 1');
});

test('the standby names are read while one types, and a refusal changes nothing', async ({ page }) => {
  await openPage(page);
  await load(page, TRIO);
  await page.getByRole('button', { name: /edit synchronous_standby_names/ }).click();
  const field = page.getByRole('textbox', { name: 'synchronous_standby_names' });
  await field.fill('db-1');
  await expect(page.locator('#reading')).toContainText('syntax error at or near "-"');
  await field.fill('FIRST 2 (pg3, pg9)');
  await expect(page.locator('#reading')).toContainText('No standby here is named pg9');
  await field.press('Enter');
  await expect(node(page, 'pg3')).toContainText('sync');
  await page.keyboard.press(':');
  const before = await scenario(page);
  await page.keyboard.type('promote pg1\n');
  await expect(page.getByRole('alert')).toContainText('server is not in standby mode');
  expect(await scenario(page)).toBe(before);
});

test('a split brain is repaired by a rewind', async ({ page }) => {
  await openPage(page);
  await load(page, 'primary pg1; standby pg2; client alice on pg1; client bob on pg2');
  await hurry(page);
  await choose(page, 'pg2', 'promote pg2');
  await commit(page, 'alice');
  await commit(page, 'bob');
  await expect(page.locator('.node[data-role=primary]')).toHaveCount(2);
  await expect(status(page, 'alice')).toHaveText('✕ told ok, lost');
  await choose(page, 'pg1', 'stop pg1');
  await expect(node(page, 'pg1')).toHaveAttribute('data-role', 'down');
  await choose(page, 'pg1', 'rewind pg1 from pg2 with settings');
  await expect(link(page, 'pg2 pg1')).toContainText('servers diverged');
  await choose(page, 'pg1', 'start pg1');
  await expect(link(page, 'pg2 pg1')).toHaveAttribute('data-state', 'open');
  await expect(page.locator('.history .standing')).toHaveAttribute('data-nodes', 'pg1, pg2');
});

test('a standby falls off the retained WAL and is rebuilt', async ({ page }) => {
  await openPage(page);
  await load(page, 'primary pg1; client alice on pg1');
  await hurry(page);
  await choose(page, 'pg1', 'standby pg2 from pg1 with settings');
  await expect(link(page, 'pg1 pg2')).toHaveAttribute('data-state', 'open');
  await choose(page, 'pg2', 'stop pg2');
  await choose(page, 'pg1', 'fill pg1 64MB');
  await commit(page, 'alice');
  await choose(page, 'pg1', 'checkpoint pg1');
  await expect.poll(async () => (await snapshot(page)).scene.log.rows[0].retained).toBeGreaterThan(1.5);
  await choose(page, 'pg2', 'start pg2');
  await expect(link(page, 'pg1 pg2').locator('.notice title')).toContainText('has already been removed');
  await choose(page, 'pg2', 'stop pg2');
  await choose(page, 'pg2', 'rebuild pg2 from pg1 with settings');
  await choose(page, 'pg2', 'start pg2');
  await expect(node(page, 'pg2').locator('[data-position=apply] [data-commit="1"]')).toBeVisible();
  await expect(link(page, 'pg1 pg2')).toHaveAttribute('data-state', 'open');
});

test('jumping into the middle of a wake-up draws what playing to it draws', async ({ page }) => {
  await page.clock.install();
  await openHost(page, '<wal-scope></wal-scope>');
  await page.clock.pauseAt(Date.now() + 60_000);
  await load(page, `${TRIO}; write alice a 1; write bob b 2; settle`);
  const drawn = () => page.locator('.stage').evaluate((stage) => stage.outerHTML.replace(/<!--.*?-->/g, ''));
  await page.locator('wal-scope').evaluate((element) => element.play());
  const waking = async () =>
    (await snapshot(page)).motions.some(({ happening, progress }) => happening.kind === 'release' && progress > 0.4);
  while (!(await waking())) await page.clock.runFor(160);
  const [played, { playhead }] = [await drawn(), await snapshot(page)];
  expect(played).toContain('data-motion="release"');
  await page.locator('wal-scope').evaluate((element, playhead) => {
    element.scenario = `${element.scenario}`;
    element.setAttribute('step', '9');
    const scrubber = element.shadowRoot.querySelector('[type=range]');
    scrubber.value = (1000 * playhead) / element.snapshot().playhead;
    scrubber.dispatchEvent(new Event('input'));
  }, playhead);
  expect(await drawn()).toBe(played);
});

for (const lesson of ['three-queues', 'wrong-standby']) {
  test(`while ${lesson} plays, each frame is the one that drawing it afresh gives`, async ({ page }) => {
    await page.clock.install();
    await openPage(page, `#lesson=${lesson}`);
    await page.clock.pauseAt(Date.now() + 60_000);
    await page.getByRole('combobox', { name: 'Speed' }).selectOption('4');
    await page.locator('wal-scope').evaluate((element) => element.play());
    const seen = new Set();
    for (let round = 0; round < 60; round++) {
      await page.clock.runFor(80);
      const [played, fresh] = await page.locator('wal-scope').evaluate((element) => {
        const picture = () => element.shadowRoot.querySelector('.stage').outerHTML;
        const played = picture();
        element.setAttribute('controls', '');
        return [played, picture()];
      });
      expect(played).toBe(fresh);
      seen.add(played);
    }
    expect(seen.size).toBeGreaterThan(25);
  });
}

test('a row shows its visible value whole, beside or above the one that is hidden', async ({ page }) => {
  await openPage(page);
  await load(
    page,
    `primary pg1; standby pg2; client alice on pg1; show rows; write alice balance 100; settle
    pause pg2; write alice balance 0; settle`,
  );
  await page.keyboard.press('End');
  await expect(node(page, 'pg2').locator('.row text')).toHaveText(['balance = 100', '→ 0, hidden']);
});

test("a gesture's result is still there after going back and to the end", async ({ page }) => {
  await openPage(page);
  await load(
    page,
    "primary pg1; standby pg2; set pg1 synchronous_standby_names = pg2; client alice on pg1; say 'Commit'",
  );
  await client(page, 'alice').locator('.button:has(.quick)').click();
  await expect(client(page, 'alice')).toContainText('committed', { timeout: 20_000 });
  await page.keyboard.press('Home');
  await page.keyboard.press('End');
  await expect(client(page, 'alice')).toContainText('committed');
});

test('a node says how full its WAL volume is, and how late it replays', async ({ page }) => {
  await openPage(page);
  await load(
    page,
    `primary pg1; standby pg2; slot pg1 create old; disk pg1 capacity 256MB
    set pg2 recovery_min_apply_delay = 30s; fill pg1 180MB; checkpoint pg1; settle`,
  );
  await page.keyboard.press('End');
  // 180MB take twelve of the sixteen segments.
  await expect(node(page, 'pg1').locator('.flag')).toHaveText('disk 75% full');
  await expect(node(page, 'pg2').locator('.flag')).toHaveText('30 s delay');
});
