import { expect, openPage, scenario, test } from './support.js';

const cell = (page, name) => page.locator(`[data-cell="${name}"]`);

for (const workers of [true, false]) {
  test(`a broken promise plays its story, ${workers ? 'from workers' : 'where workers are forbidden'}`, async ({
    page,
  }) => {
    test.slow();
    let started = 0;
    page.on('worker', () => started++);
    if (!workers)
      await page.addInitScript(() => {
        window.Worker = class {
          constructor() {
            throw new DOMException('forbidden', 'SecurityError');
          }
        };
      });
    await openPage(page, '#lesson=check-one-standby');
    const lesson = await scenario(page);
    await expect(cell(page, 'on durable')).toHaveText('none found', { timeout: 60_000 });
    expect(started > 0).toBe(workers);
    await cell(page, 'remote_write durable').getByRole('button').click();
    expect(await scenario(page)).toMatch(/powerloss pg2.*expect cluster lost = 1\n$/s);
    await expect(page.locator('.plot polyline')).toHaveCount(5, { timeout: 60_000 });
    await page.getByRole('button', { name: 'Back to the cluster' }).click();
    expect(await scenario(page)).toBe(lesson);
  });
}
