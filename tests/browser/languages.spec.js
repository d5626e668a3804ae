import { expect, openPage, snapshot, test } from './support.js';

test('a key that an input method is composing is no shortcut', async ({ page }) => {
  await openPage(page, '#lesson=one-commit&step=3');
  const press = (init) =>
    page.locator('.frame').evaluate((frame, init) => {
      const key = { key: 'Home', code: 'Home', bubbles: true, composed: true, cancelable: true };
      frame.dispatchEvent(new KeyboardEvent('keydown', { ...key, ...init }));
    }, init);
  await expect.poll(async () => (await snapshot(page)).step).toBe(3);
  for (const init of [{ isComposing: true }, { keyCode: 229 }, { key: 'Process', code: 'KeyW', shiftKey: true }]) {
    await press(init);
    expect((await snapshot(page)).step).toBe(3);
  }
  await press({});
  expect((await snapshot(page)).step).toBe(1);
});
