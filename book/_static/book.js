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
