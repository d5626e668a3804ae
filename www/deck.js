// In a reveal.js deck, each step after the first becomes a fragment. So the deck's own keys walk
// the lesson and then leave the slide, and speaker view and `?print-pdf` need nothing more. Only
// the classes that reveal.js sets are read, so it does not matter how the deck was loaded.

/** @import { Scope } from './scope.js' */

const MARKER = 'wal-scope-step';

/**
 * Returns a function that undoes it, or nothing if `element` is in no deck.
 * @param {HTMLElement} element
 * @param {Scope} scope
 */
export function joinDeck(element, scope) {
  const slide = element.closest('.reveal .slides section');
  if (!slide || !scope.player || element.hasAttribute('autoplay')) return undefined;
  const first = Math.max(1, Number(element.getAttribute('step')) || 1);
  const markers = /** @type {HTMLCollectionOf<HTMLElement>} */ (element.getElementsByClassName(MARKER));
  const wanted = Math.max(0, scope.player.outline.step_count - first);
  // A page cloned for print has its markers already.
  while (markers.length > wanted) markers[wanted].remove();
  while (markers.length < wanted) {
    const passed = slide.classList.contains('past') ? ' visible' : '';
    element.append(Object.assign(document.createElement('span'), { className: `fragment ${MARKER}${passed}` }));
  }

  let shown = { step: 0, present: false };
  const follow = () => {
    const step = first + [...markers].filter((marker) => marker.classList.contains('visible')).length;
    const still = element.closest('.pdf-page') !== null || /print-pdf|view=print/.test(location.search);
    const elsewhere = slide.closest('section.past, section.future') !== null;
    const present = slide.classList.contains('present') && !elsewhere && !still;
    if (step === shown.step && present === shown.present) return;
    const forwards = present && (shown.present ? step === shown.step + 1 : step === first);
    shown = { step, present };
    scope.act((player) => {
      if (player.takenOver) player.backToLesson();
      if (player.outline.step_count === 0) player.pause();
      else if (forwards) player.playStep(step);
      else player.showStep(step);
    });
  };
  const observer = new MutationObserver(follow);
  for (const watched of [slide, slide.parentElement ?? slide, ...markers]) {
    observer.observe(watched, { attributeFilter: ['class'] });
  }
  scope.screen.inDeck = true;
  follow();
  return () => {
    observer.disconnect();
    scope.screen.inDeck = false;
  };
}
