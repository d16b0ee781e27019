// On a phone the contents are a drawer over the page. It closes when one of its links is followed.
for (const drawer of document.querySelectorAll("dialog[id$=sidebar-modal]")) {
  drawer.addEventListener("click", (event) => {
    if (event.target.closest("a[href]")) drawer.close();
  });
}

if (typeof Search !== "undefined") {
  // Sphinx ranks every heading alike. Put first a page that has the words in its own title.
  const words = (text) => splitQuery(text.toLowerCase());
  const asked = words(new URLSearchParams(location.search).get("q") ?? "");
  Scorer.score = ([, title, anchor, , score]) =>
    !anchor && asked.every((word) => words(title).includes(word)) ? score + Scorer.title : score;

  // A result's excerpt comes from the page itself. Leave out what the index does, and the
  // list of contents that is there for printing.
  const { htmlToText } = Search;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const part of page.querySelectorAll(".tag_set-up, .sumbook-cite, .onlyprint, .bd-header-article")) part.remove();
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
}

// Back and reload find the folds as they were left, and so the reader's place.
const folds = [...document.querySelectorAll(".bd-article details")];
const foldsKey = `sumbook-folds ${location.pathname}`;
addEventListener("pagehide", () => {
  try {
    sessionStorage.setItem(foldsKey, JSON.stringify(folds.map((fold) => fold.open)));
  } catch {} // storage is blocked
});
if (performance.getEntriesByType("navigation")[0]?.type !== "navigate") {
  try {
    const open = JSON.parse(sessionStorage.getItem(foldsKey));
    if (open.length === folds.length) for (const [i, fold] of folds.entries()) fold.open = open[i];
  } catch {}
}

// Paper gets every fold open, and the light theme.
let beforePrinting;
addEventListener("beforeprint", () => {
  const { dataset } = document.documentElement;
  const closed = [...document.querySelectorAll(".bd-article details:not([open], .sumbook-cite)")];
  beforePrinting ??= { closed, theme: dataset.theme };
  for (const fold of closed) fold.open = true;
  dataset.theme = "light";
});
addEventListener("afterprint", () => {
  for (const fold of beforePrinting.closed) fold.open = false;
  document.documentElement.dataset.theme = beforePrinting.theme;
  beforePrinting = undefined;
});

// A table's CSV, LaTeX and BibTeX can be saved as files. The mark tells Excel that a CSV is UTF-8.
for (const [i, box] of document.querySelectorAll(".sumbook-cite").entries()) {
  const page = location.pathname.split("/").at(-1).replace(".html", "");
  for (const title of box.querySelectorAll("[data-suffix]:not([data-suffix=''])")) {
    const { suffix } = title.dataset;
    const text = title.nextElementSibling.querySelector("pre").textContent;
    const href = URL.createObjectURL(new Blob([suffix === "csv" ? "\ufeff" : "", text]));
    const download = `sumbook-${page}-${i + 1}.${suffix}`;
    title.append(" ", Object.assign(document.createElement("a"), { href, download, text: `Save as .${suffix}` }));
  }
}

// A wide table is hard to read sideways. On a phone, book.css stacks one that would not fit.
const longest = (table) => Math.max(...[...table.querySelectorAll("td")].map((td) => td.textContent.length));
const tables = [
  ...[...document.querySelectorAll("table.table:has(thead)")].filter((table) => longest(table) > 40),
  ...document.querySelectorAll(".sumbook-results table:has(thead)"),
];
for (const table of tables) {
  const headings = [...table.rows[0].cells].map((cell) => cell.textContent.trim());
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.heading = headings[cell.cellIndex];
    cell.classList.toggle("figure-cell", cell.cellIndex > 0 && cell.textContent.length < 25 && !table.matches(".table"));
  }
}

function isWide(table) {
  const { scrollWidth, clientWidth } = table.parentElement;
  const isProse = table.rows[0].cells.length > 2 && !table.querySelector("br") && longest(table) > 80;
  return scrollWidth > clientWidth + 1 || isProse;
}

function stackWideTables() {
  for (const table of tables) table.classList.remove("stacked");
  for (const table of tables.filter(isWide)) table.classList.add("stacked");
}

stackWideTables();
addEventListener("resize", stackWideTables);
addEventListener("toggle", stackWideTables, true); // a folded table has no width yet

// Whatever scrolls sideways, such as a long formula, can be reached and scrolled from the keyboard.
await window.MathJax?.startup?.promise;
const resized = new ResizeObserver((entries) => {
  for (const { target } of entries) {
    if (target.scrollWidth > target.clientWidth + 1) target.tabIndex = 0;
  }
});
for (const box of document.querySelectorAll(".bd-article :is(div.math, .cell_output .output, pre)")) {
  resized.observe(box);
}
