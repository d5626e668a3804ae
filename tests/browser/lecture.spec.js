// Teaching with the page: time, why, authoring, links, and access for everyone.

import { readFileSync } from 'node:fs';
import {
  caption,
  client,
  drop,
  editor,
  expect,
  link,
  linkTo,
  load,
  openPage,
  press,
  scenario,
  showPanel,
  snapshot,
  test,
  violations,
} from './support.js';

const LESSON = `title 'Three steps'; primary pg1; standby pg2; standby pg3; client alice on pg1
  set pg1 synchronous_standby_names = 'ANY 2 (pg2, pg3)'
  say 'One.'; write alice k 1; wait until alice status = ok
  say 'Two?'; ask alice status from ok waiting
  say 'Three.'; cut pg1 pg3; write alice k 2; wait 41s; expect alice status = waiting`;

async function openLesson(page) {
  await openPage(page);
  await load(page, LESSON);
}

test("a clicker's keys step by caption, and others by event and by wake-up", async ({ page }) => {
  await openLesson(page);
  await page.keyboard.press('w');
  await expect(client(page, 'alice')).toHaveAttribute('data-status', /woken|ok/);
  await page.keyboard.press('Shift+ArrowLeft');
  await expect(client(page, 'alice')).toHaveAttribute('data-status', 'waiting');
  await page.keyboard.press('End');
  for (const [key, words] of [
    ['PageUp', 'Two?'],
    ['ArrowLeft', 'One.'],
    ['PageDown', 'Two?'],
    ['ArrowRight', 'Three.'],
  ]) {
    await page.keyboard.press(key);
    await expect(caption(page)).toHaveText(words);
  }
});

test('a question is answered by the run', async ({ page }) => {
  await openLesson(page);
  await page.keyboard.press('End');
  await page.keyboard.press('PageUp');
  await page.getByRole('button', { name: 'ok', exact: true }).click();
  await page.keyboard.press('End');
  await expect(page.locator('.question')).toContainText("alice's status: waiting");
  await expect(page.locator('.question')).toContainText('✕ You said ok.');
});

test('acting in the past drops the later lines, and they come back', async ({ page }) => {
  await openLesson(page);
  const whole = await scenario(page);
  await link(page, 'pg1 pg2').getByRole('button').press('Enter');
  expect(await scenario(page)).toMatch(/cut pg1 pg2\n$/);
  expect(await scenario(page)).not.toContain('Three.');
  await page.keyboard.press('Control+z');
  expect(await scenario(page)).toBe(whole);
  await page.getByRole('button', { name: 'Redo' }).click();
  expect(await scenario(page)).toMatch(/cut pg1 pg2\n$/);
  await page.getByRole('button', { name: 'Back to the lesson' }).click();
  expect(await scenario(page)).toBe(whole);
});

test('a commit says why it waits and why it returned, and each cause is a jump', async ({ page }) => {
  await openLesson(page);
  await page.keyboard.press('End');
  await page.locator('[data-queue=flush] [data-commit="2"]').click();
  await expect(page.locator('.lead')).toHaveText(
    /waits for flush of 0\/4000318; ANY 2 has pg2 only; pg3 has been silent for 41\.0 s/,
  );
  await page.locator('.log-row[data-node=pg1] [data-commit="1"]').click();
  await expect(page.locator('.lead')).toContainText('Commit 1 was woken when pg3 reported flush');
  await expect(page.locator('.log-row .selected')).toHaveCount(3);
  await expect(page.locator('.spacetime')).toContainText('walreceiver');
  await page
    .locator('.chain')
    .getByRole('button', { name: /XLogWalRcvFlush/ })
    .click();
  expect(Math.round((await snapshot(page)).time / 1000)).toBe(3);
  await press(page, 'Views');
  await page.keyboard.press('PageDown');
  await expect(page.getByRole('row', { name: /^sync_state/ })).toContainText('quorum');
});

test('a commit that a standby past the fork has confirmed says so', async ({ page }) => {
  const story = `primary pg1; standby pg2; standby pg3; client bob on pg2; promote pg2; fill pg1 64kB; settle
    set pg2 synchronous_standby_names = pg3; write bob a 1; wait 1s; follow pg3 pg2; wait until bob status = ok
    write bob b 2; wait until bob status = ok`;
  await openPage(page, linkTo(story.replaceAll(';', '\n')));
  await page.keyboard.press('End');
  // The first was woken, and the second found the cursor already past it.
  for (const commit of [1, 2]) {
    await page.locator(`.stage [data-commit="${commit}"]`).last().click();
    await expect(page.locator('aside .lead')).toContainText(
      `Commit ${commit} returned because pg3 had reported a later position, but that lies on another history`,
    );
  }
});

test('the editor completes, marks errors and expects, and its work survives a reload', async ({ page }) => {
  await openLesson(page);
  await press(page, 'Script');
  await expect(page.locator('.cm-line.passed')).toHaveCount(1);
  await editor(page).press('Control+End');
  await page.keyboard.type('expect pg1 wait');
  await page.getByRole('option', { name: /waiters/ }).click();
  await expect(page.locator('.cm-lintRange-error, .cm-lintPoint')).toBeAttached();
  await page.keyboard.type(' = 7');
  await expect(page.locator('.cm-line.failed')).toHaveAttribute('data-result', '✕ 1');
  await page.keyboard.type('\ncrsh pg1');
  await expect(page.locator('aside [role=status]')).toContainText('did you mean "crash"?');
  await page.reload();
  await showPanel(page, 'Script');
  await expect(editor(page)).toContainText('crsh pg1');
});

test('a caption and an expect go in at the paused moment, and gestures appear as statements', async ({ page }) => {
  await openLesson(page);
  await page.locator('wal-scope').evaluate((element) => element.seek(10_000));
  await press(page, 'Script');
  await page.getByRole('textbox', { name: 'A caption for this moment' }).fill("It's stuck.");
  await page.getByRole('button', { name: 'Insert' }).click();
  await page.getByText('Click a value').click();
  await page.getByRole('button', { name: 'queue = flush' }).click();
  expect(await scenario(page)).toMatch(
    /wait 9\.99\d+s\n.*\n(.*\n)?expect alice queue = flush\n[\s\S]*expect alice status = waiting\n$/,
  );
  expect(await scenario(page)).toContain("say 'It''s stuck.'");
  await expect(page.locator('aside [role=status]')).toHaveText('2 of 2 expects hold.');
  await page.getByRole('button', { name: 'Cancel the statement of alice' }).click();
  await expect(page.getByRole('region', { name: 'Your gestures' })).toContainText('cancel alice');
});

test('files are dropped and saved, and one that is not UTF-8 is refused by name', async ({ page }) => {
  await openPage(page);
  await drop(page, { 'mine.scenario': Buffer.from("\ufefftitle '내 수업'\r\nPRIMARY db\r\n") });
  await expect(page).toHaveTitle('내 수업 · walscope');
  await drop(page, { 'mine.scenario': Buffer.from('\ufeffprimary pg1', 'utf16le') });
  await expect(page.getByRole('alert')).toContainText('mine.scenario is not UTF-8');
  await press(page, 'Script');
  const [saved] = await Promise.all([page.waitForEvent('download'), press(page, 'Save')]);
  expect(readFileSync(await saved.path(), 'utf8')).toBe("title '내 수업'\r\nPRIMARY db\r\n");
});

test('a share link holds the scenario and the instant, and a damaged one says so', async ({ page }) => {
  await openLesson(page);
  await page.getByRole('slider').fill('230');
  await press(page, 'Share');
  const [shared, address] = [
    await snapshot(page),
    await page.getByRole('textbox', { name: 'Link to this moment' }).inputValue(),
  ];
  await page.goto('about:blank');
  await page.goto(address);
  await expect.poll(() => snapshot(page)).toEqual(shared);
  await page.goto(address.replace(/.{30}&step.*/, ''));
  await expect(page.getByRole('alert')).toContainText('damaged');
  await page.goto(address.replace('v=1', 'v=2'));
  await expect(page.getByRole('alert')).toContainText('format version 2');
});

for (const colorScheme of ['light', 'dark']) {
  test(`axe finds nothing in the ${colorScheme} page, its panels or its menus`, async ({ page }) => {
    await page.emulateMedia({ colorScheme });
    await openLesson(page);
    await page.keyboard.press('End');
    for (const button of await page.locator('header nav [aria-expanded]').all()) {
      await button.click();
      expect(await violations(page)).toEqual([]);
    }
    await page.locator('[data-queue=flush] [data-commit="2"]').click();
    await page.getByRole('button', { name: /^pg2,/ }).press('Enter');
    await expect(page.getByRole('dialog', { name: 'pg2' })).toBeFocused();
    expect(await violations(page)).toEqual([]);
  });
}

test('with reduced motion, a step and a gesture show how they end', async ({ page }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await openLesson(page);
  await page.keyboard.press('PageDown');
  expect((await snapshot(page)).scene.clients[0].status).toBe('ok');
  await page.getByRole('button', { name: 'Commit a row from alice' }).click();
  expect(await snapshot(page)).toMatchObject({ commits: 2, motions: [], scene: { clients: [{ status: 'ok' }] } });
});

test('on a phone everything is within reach, and any script wraps', async ({ page }) => {
  await page.setViewportSize({ width: 390, height: 780 });
  await openPage(page);
  await load(
    page,
    `primary 주서버; client 小明 on 주서버; say '동기 복제에서는 커밋이 응답을 기다립니다. 同步复制时提交会等待备库的确认。'`,
  );
  await expect(caption(page)).toBeInViewport({ ratio: 1 });
  expect(await caption(page).evaluate((words) => words.scrollHeight <= words.clientHeight + 1)).toBe(true);
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
  await page.getByRole('button', { name: 'Commit a row from 小明' }).click();
  await expect(client(page, '小明')).toContainText('committed');
});
