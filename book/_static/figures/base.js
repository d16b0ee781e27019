// What every figure is made of. sumbook.display.interactive puts this file, and then the figure's
// own, into the cell's output. So a figure needs no server, and works in JupyterLab as on the site.

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "style") {
      for (const [property, to] of Object.entries(value)) node.style.setProperty(property, to);
    } else if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  node.append(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return node;
}

/** An element. A child that is a string is always text, never markup. */
export function html(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  // JupyterLab takes the arrow keys from any control that lacks this.
  node.toggleAttribute("data-lm-suppress-shortcuts", node.tabIndex >= 0);
  return fill(node, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  const { width, height } = attributes;
  // A chart is not drawn again for printing, so it must be able to shrink to the paper.
  if (tag === "svg" && width > 0 && height > 0) node.setAttribute("viewBox", `0 0 ${width} ${height}`);
  return fill(node, attributes, children);
}

export function show(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const argmax = (values) => values.indexOf(Math.max(...values));

/** A row of controls. Each control below is a <label> whose `input` is the element inside. */
export const controls = (...children) => html("div", { class: "sb-controls" }, children);

function control(kind, input, ...children) {
  return Object.assign(html("label", { class: `sb-control sb-${kind}` }, children), { input });
}

/** Calls `changed` with the index of the chosen option. */
export function menu(label, options, changed, chosen = 0) {
  const input = html(
    "select",
    { "aria-label": label, onchange: () => changed(input.selectedIndex) },
    options.map((text, i) => html("option", { selected: i === chosen }, text)),
  );
  return control("menu", input, html("span", {}, label), input);
}

export function toggle(label, checked, changed) {
  const onchange = () => changed(input.checked);
  const input = html("input", { type: "checkbox", checked, onchange });
  return control("toggle", input, input, html("span", {}, label));
}

/** A choice among `names`, by index. Its `set(index, names?)` moves it without calling `changed`. */
export function slider(label, names, changed, chosen = 0) {
  const value = html("span", { class: "sb-value" });
  const input = html("input", { type: "range", min: 0, "aria-label": label });
  function set(index, others = names) {
    names = others;
    Object.assign(input, { max: names.length - 1, value: index });
    input.setAttribute("aria-valuetext", names[index]);
    value.textContent = names[index];
  }
  input.addEventListener("input", () => {
    set(input.valueAsNumber);
    changed(input.valueAsNumber);
  });
  set(chosen);
  return Object.assign(control("slider", input, html("span", {}, label), input, value), { set });
}

/** A word on blue for a weight up to 1, and on orange down to -1. */
export function shaded(text, weight, attributes = {}) {
  const style = {
    "--sb-hue": weight < 0 ? "var(--sb-orange)" : "var(--sb-blue)",
    "--sb-weight": Math.min(Math.abs(weight), 1).toFixed(3),
  };
  return html("span", { ...attributes, class: `sb-word ${attributes.class ?? ""}`, style }, text);
}

export const spaced = (nodes) => nodes.flatMap((node) => [node, " "]);
export const heading = (...text) => html("div", { class: "sb-heading" }, text);

/** A line that says what is shown, and which a screen reader reads out when it changes. */
export const status = () => html("p", { class: "sb-status", "aria-live": "polite" });

/** Calls `draw(width)` once `node` has a width, and whenever that changes. */
export function atEachWidth(node, draw) {
  let drawn = 0;
  new ResizeObserver(() => {
    const width = node.clientWidth;
    if (width && width !== drawn) requestAnimationFrame(() => draw(width));
    drawn = width;
  }).observe(node);
}

/** A figure's last line. `draw(data)` returns the elements to show. */
export function mount(draw) {
  const figure = document.currentScript.closest(".sb-figure");
  const data = JSON.parse(figure.querySelector("script[type='application/json']").textContent);
  show(figure.querySelector(".sb-stage"), draw(data));
  figure.classList.add("sb-drawn");
}
