// The reader's own texts and settings, kept while the tab is open, so that they survive Back and
// reload.

/** `{ texts, shown, settings }`, and `keep(changes)`. `shown` is the index of the text in the box,
 * or -1 while an example is there. */
export function ownText(box) {
  const key = `sumbook-try ${location.pathname} ${box}`;
  const own = { texts: [], shown: -1, settings: {}, keep };

  function keep(changes) {
    Object.assign(own, changes);
    try {
      sessionStorage.setItem(key, JSON.stringify(own));
    } catch {} // storage is blocked or full, so the text lasts only as long as the page
  }

  try {
    Object.assign(own, JSON.parse(sessionStorage.getItem(key)));
  } catch {}
  return own;
}
