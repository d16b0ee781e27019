// What test_pages.py asks of an open page. Each check returns the faults that it finds.

const content = document.querySelector("main") ?? document.body;
const all = (selector, root = content) => [...root.querySelectorAll(selector)];
const visible = (node) => node.checkVisibility({ opacityProperty: true, visibilityProperty: true });
const describe = (node) => node.outerHTML.slice(0, 140);
const frame = () => new Promise((done) => requestAnimationFrame(done));

export async function settled() {
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  for (let i = 0; i < 3; i++) await frame();
}

export function rawLatex() {
  const prose = content.cloneNode(true);
  for (const node of all("pre, code, script, style, textarea, mjx-container", prose)) node.remove();
  const raw = /\\[a-zA-Z]{2,}|\\[([]|\$\$|\$[a-zA-Z\\][^$\n]{0,60}(?<!\s)\$/g;
  const failed = all("mjx-merror, [data-mjx-error], [data-mml-node=mtext][fill=red]");
  return [...(prose.textContent.match(raw) ?? []), ...failed.map(describe)];
}

/** What passes the window's edge, unless it sits in a box that the reader can scroll. */
export function overflow() {
  const { scrollWidth, clientWidth } = document.documentElement;
  const beyond = (node) => node.getBoundingClientRect().right > clientWidth + 1;
  const scrolls = (node) => /auto|scroll/.test(getComputedStyle(node).overflowX) && !beyond(node);
  const held = (node) => node && node !== content && (scrolls(node) || held(node.parentElement));
  const shown = all("article :is(p, li, table, pre, img, svg, input, select, button, textarea)");
  const cut = shown.filter((node) => beyond(node) && visible(node) && !held(node));
  return [...(scrollWidth > clientWidth + 1 ? [`${scrollWidth} wide`] : []), ...cut.map(describe)];
}

export function withoutAltText() {
  const useless = (text) => !text?.trim() || /^\S+\.(png|svg|jpe?g)$|^<Figure/.test(text);
  const drawings = all("article :is(svg, canvas)").filter(
    (node) => !node.closest("mjx-container, button, summary, [aria-hidden=true], .sb-figure"),
  );
  return [
    ...all("article img").filter((node) => useless(node.alt)),
    ...all("[data-figure]").filter((node) => useless(node.querySelector(".sb-alt")?.textContent)),
    ...drawings.filter((node) => useless(node.ariaLabel ?? node.querySelector("title")?.textContent)),
  ].map(describe);
}

export const undrawn = () =>
  all("[data-figure]:not(.sb-drawn), .sumbook-try:not(.sb-drawn), script[type*=widget-view]").map(describe);

const CONTROLS = "article :is(button, input, select, textarea, summary, [role=button], [role=tab], [role=slider])";
const CHOSEN = "[type=radio]:checked, [aria-pressed=true], [aria-selected=true]";
const boxOf = (node) => node.closest(".sb-figure, details, .cell, article");
const worked = new Set();
let current, box, before;

/** Focuses a control not yet worked, and says what it is. A figure may redraw its controls. */
export function nextControl() {
  const boxes = all(".sb-figure, details, .cell, article");
  for (const node of all(CONTROLS)) {
    const name = (node.ariaLabel || node.labels?.[0]?.firstChild.textContent || node.labels?.[0]?.textContent || node.textContent).trim();
    const key = `${boxes.indexOf(boxOf(node))} ${node.tagName} ${name}`;
    if (worked.has(key) || node.disabled || node.matches(CHOSEN) || !visible(node)) continue;
    worked.add(key);
    [current, box] = [node, boxOf(node)];
    node.focus();
    before = shown();
    const reached = node.tabIndex >= 0 && document.activeElement === node;
    return { name, reached, kind: node.type ?? node.role ?? "button", html: describe(node) };
  }
}

/** The visible part of the control's box, less the control and its own label. */
function shown() {
  const own = current.closest("label") ?? current;
  const look = (node) => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    if (node.nodeType !== Node.ELEMENT_NODE || node === own || node.matches("script, style")) return "";
    if (node.matches("details:not([open])")) return "";
    if (!node.checkVisibility() && getComputedStyle(node).display !== "contents") return "";
    const attributes = [...node.attributes].filter(({ name }) => !/^(data-|aria-|open$)/.test(name));
    return `<${attributes.map(({ value }) => value)}>${[...node.childNodes].map(look).join("")}`;
  };
  return look(box);
}

const pause = () => new Promise((done) => setTimeout(done, 50));

async function answered() {
  while (box.matches("[data-state=working]")) await pause();
}

export async function idle() {
  await answered();
  await frame();
}

export async function changed() {
  for (let tries = 0; tries < 10; tries++) {
    await answered();
    if (shown() !== before) return true;
    await (tries ? pause() : frame());
  }
  return false;
}
