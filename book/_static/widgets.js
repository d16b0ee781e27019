// Loaded only on pages with widgets, between require.js and the widget manager (see _config.yml).

// The manager would otherwise look for its icon font beside the page.
{
  const folder = new URL("vendor/html-manager", document.currentScript.src).href;
  requirejs.config({
    paths: { "@jupyter-widgets": folder, "@jupyter-widgets/html-manager/dist": folder },
  });
}

// Widgets typeset their labels through MathJax 2's queue, and throw under MathJax 3, which has none.
addEventListener("DOMContentLoaded", () => {
  if (window.MathJax) window.MathJax.Hub ??= { Queue() {} };
});
