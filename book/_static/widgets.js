// Widgets typeset their labels through MathJax 2's queue, and throw under MathJax 3, which has none.
addEventListener("DOMContentLoaded", () => {
  if (window.MathJax) window.MathJax.Hub ??= { Queue() {} };
});
