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

  // A result's excerpt comes from the page itself. Leave out the set-up cell, as the index does,
  // and the list of contents that is there for printing.
  const { htmlToText } = Search;
  Search.htmlToText = (html, anchor) => {
    const page = new DOMParser().parseFromString(html, "text/html");
    for (const part of page.querySelectorAll(".tag_set-up, .onlyprint, .bd-header-article")) part.remove();
    return htmlToText(page.documentElement.outerHTML, anchor);
  };
}

// A table of prose is hard to read sideways. On a phone, book.css stacks one that would not fit.
const longest = (table) => Math.max(...[...table.querySelectorAll("td")].map((td) => td.textContent.length));
const prose = [
  ...[...document.querySelectorAll("table.table:has(thead)")].filter((table) => longest(table) > 40),
  ...[...document.querySelectorAll(".sumbook-results table:not(:has(br))")].filter((table) => longest(table) > 80),
];
for (const table of prose) {
  for (const cell of table.querySelectorAll("td")) {
    cell.dataset.heading = table.rows[0].cells[cell.cellIndex].textContent.trim();
  }
}

function isWide(table) {
  const { scrollWidth, clientWidth } = table.parentElement;
  return scrollWidth > clientWidth + 1 || (table.rows[0].cells.length > 2 && longest(table) > 80);
}

function stackWideTables() {
  for (const table of prose) table.classList.remove("stacked");
  for (const table of prose.filter(isWide)) table.classList.add("stacked");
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
