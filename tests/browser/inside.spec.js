// The two views of syncrep.c, checked against the run's own properties.

import { runScenario } from '../../dist/index.js';
import { expect, load, node, openPage, test } from './support.js';

const story = (names) => `primary pg1; standby pg2; standby pg3; standby pg4; client alice on pg1
  link pg1 pg3 latency 5ms; link pg1 pg4 latency 20ms; set pg1 synchronous_standby_names = '${names}'
  write alice k 1; wait until alice status = ok`;

/** Presses the clicker to the last branch, and returns each sentence on the way. */
async function walk(page) {
  const sentences = [];
  const [, count] = (await page.locator('.walk .bar .muted').textContent()).split(' / ');
  while (sentences.length < Number(count)) {
    sentences.push((await page.locator('.walk .lead').textContent()).trim());
    await page.keyboard.press('PageDown');
  }
  return sentences;
}

for (const [names, waker, pick, verdict] of [
  [
    'FIRST 2 (pg2, pg4, pg3)',
    'pg4',
    'FIRST 2 takes the oldest flush position of those kept',
    'pg3 is dropped: with priority 3',
  ],
  ['ANY 2 (pg2, pg3, pg4)', 'pg3', 'ANY 2 takes number 2 from the latest flush position', 'pg4 is kept'],
]) {
  test(`the wait and the release under ${names}`, async ({ page }) => {
    const asked = `${story(names)}; outcome a pg1 released flush; outcome b pg4 lsn write`;
    const [released, slowest] = (await runScenario(asked.replaceAll(';', '\n'))).outcomes.map(({ value }) => value);
    await openPage(page);
    await load(page, story(names));
    await page.keyboard.press('End');
    await page.locator('.log-row[data-node=pg1] [data-commit="1"]').click();

    await page.getByRole('button', { name: 'Its wait, branch by branch' }).click();
    const wait = await walk(page);
    expect(wait).toHaveLength(7);
    expect(wait[3]).toContain(`short of ${released}`);
    expect(wait[5]).toContain(`raised the cursor to ${released}`);
    await page.keyboard.press('PageUp');
    await expect(page.locator('.walk .marked')).toHaveText('SYNC_REP_WAIT_COMPLETE');
    await page.keyboard.press('Escape');

    await page.getByRole('button', { name: new RegExp(`^${waker}'s reply .* wakes it`) }).click();
    const release = (await walk(page)).join('\n');
    for (const words of [verdict, `${pick}: ${released}`, 'wakes 1 (commits: 1), and empties the flush queue']) {
      expect(release).toContain(words);
    }
    await expect(page.locator('.walk [data-mode=flush] .marked')).toHaveText(`${waker} ${released}`);
    await expect(page.locator('.heard tr').last().locator('td small').first()).toHaveText(`(${slowest})`);
  });
}

test('while a process is parked, the primary shows the flag that counts in place of its empty list', async ({
  page,
}) => {
  for (const [step, words] of [
    [2, 'empty list, flag still set'],
    [3, 'empty list, flag clear'],
    [5, 'nobody waits'],
  ]) {
    await openPage(page, `#lesson=stale-setting&step=${step}`);
    await expect(node(page, 'pg1')).toContainText(words);
  }
});
