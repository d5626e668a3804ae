import { spawnSync } from 'node:child_process';
import { expect, openPage, scenario, test } from './support.js';

test('a prediction hides its ending until it is answered', async ({ page }) => {
  await openPage(page, '#exercise=after-a-cancel');
  await expect(page.locator('.caption')).toContainText('What does bob read');
  expect(await scenario(page)).not.toMatch(/expect|cancel alice/);
  await page.locator('aside').getByRole('button', { name: 'none' }).click();
  await expect(page.locator('.verdict')).toContainText('Not solved');
  await expect(page.locator('.client[data-client=bob]')).toContainText('invoice = paid');
});

test('a design task is failed, plays what beat it, is solved, and its link is graded', async ({ page }) => {
  test.slow();
  await openPage(page, '#exercise=survive-any-node');
  const [names, level] = [1, 2].map((number) => page.getByRole('textbox', { name: `Line ${number} of yours` }));
  const attempt = async (value, verdict) => {
    await level.fill(`set pg1 synchronous_commit = ${value}`);
    await level.press('Enter');
    await expect(page.locator('.verdict')).toContainText(verdict, { timeout: 120_000 });
  };
  await names.fill("set pg1 synchronous_standby_names = 'ANY 1 (pg2, pg3)'");
  await attempt('remote_write', 'Not solved');
  expect(await scenario(page)).toContain('powerloss');
  await attempt('on', 'Solved.');
  const link = await page.getByRole('textbox', { name: 'Hand in this link' }).inputValue();
  const cli = `${process.env.CARGO_TARGET_DIR ?? 'target'}/debug/walscope`;
  const { stdout } = spawnSync(cli, ['grade', 'www/exercises/6-survive-any-node.scenario', link, link.slice(0, -40)], {
    encoding: 'utf8',
  });
  expect(stdout).toMatch(/pass {2}3\/3\n.*fail {2}0\/0 {2}this link is damaged/);
});
