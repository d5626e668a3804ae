// What users have stored opens whole, and what is damaged is refused.

import { readFileSync } from 'node:fs';
import { runScenario } from '../../dist/index.js';
import { readPlace } from '../../www/app/address.js';
import { expect, linkTo, openPage, scenario, snapshot, test } from './support.js';

const fixture = (name) => readFileSync(`tests/fixtures/v1/${name}`, 'utf8');
const read = async (fragment) =>
  (await readPlace((key) => key, new URLSearchParams(fragment.slice(1)))).source.texts[0];

test("every model's version-1 scenario and link opens with the same outcome", async ({ page }) => {
  const links = Object.entries(JSON.parse(fixture('links.json')));
  expect(links).toHaveLength(5);
  for (const [name, { link, outcomes }] of links) {
    expect(await runScenario(fixture(name))).toMatchObject({ ok: true, outcomes });
    await openPage(page, link);
    await expect.poll(() => scenario(page)).toBe(fixture(name));
    expect((await snapshot(page)).step).toBe(2);
  }
});

test('version-1 saved work opens', async ({ page }) => {
  await page.addInitScript((stored) => Object.assign(localStorage, stored), JSON.parse(fixture('storage.json')));
  await openPage(page, '#work=abc');
  await expect(page).toHaveTitle('Mine · walscope');
  await expect(page.locator('html')).toHaveAttribute('data-theme', 'dark');
  await page.getByRole('button', { name: 'Share' }).click();
  await expect(page.locator('aside li')).toContainText('Part one');
});

test('a link that is cut short or altered anywhere is refused, or gives the very text', async () => {
  const text = `${fixture('postgres.scenario')}say '커밋 🙂'\n`;
  const link = linkTo(text);
  expect(await read(link)).toBe(text);
  for (let at = link.indexOf('&s=') + 3; at < link.length; at++) {
    for (const damaged of [
      link.slice(0, at),
      link.slice(0, at) + (link[at] === 'A' ? 'B' : 'A') + link.slice(at + 1),
    ]) {
      expect([text, 'link.damaged']).toContain(await read(damaged).catch(({ message }) => message));
    }
  }
});

test('a link that inflates past the limit is refused', async () => {
  await expect(read(linkTo('#'.repeat(17 * 2 ** 20)))).rejects.toThrow('link.too_large');
});
