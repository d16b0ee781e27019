// The reader's own text, kept while the tab is open, so that it survives Back and reload.

/** `{ text, shown }`, and `keep(changes)`. `shown` is false while an example is in the box. */
export function ownText(box) {
  const key = `sumbook-try ${location.pathname} ${box}`;
  const own = { text: "", shown: false, keep };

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
