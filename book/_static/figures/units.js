// One attention unit's value on each word of some stories.
import { controls, heading, html, menu, mount, show, slider, status } from "./base.js";
import { heatMap } from "./heatmap.js";
import { wordLine } from "./words.js";

mount(({ stories, units, classes }) => {
  const said = status();
  const lines = stories.map((story) => wordLine(story.source, null, story.unknown));
  const unit = slider("Unit", units.map((_, i) => String(i)), choose);
  const names = classes.map((best) => `${best.class} (unit ${best.unit})`);
  const finds = menu("Best unit for", names, (i) => choose(classes[i].unit, i));
  const grid = heatMap({
    rows: units.map((_, i) => (i % 4 ? "" : `unit ${i}`)),
    columns: stories[0].source,
    values: stories[0].values,
    height: 8,
    pointed: (row) => choose(row),
  });
  const other = html("option", { disabled: true, hidden: true }, "no class");
  finds.input.append(other);

  function choose(i, named = classes.findIndex((best) => best.unit === i)) {
    unit.set(i);
    finds.input.selectedIndex = named < 0 ? other.index : named;
    grid.mark({ row: i });
    for (const [n, line] of lines.entries()) line.shade(stories[n].values[i]);
    show(said, classes[named]?.text ?? units[i]);
  }
  choose(classes[0]?.unit ?? 0);
  return [
    controls(classes.length > 0 && finds, unit),
    heading("Every unit, on the first story"),
    grid,
    heading("The chosen unit, on each story"),
    said,
    html("div", { class: "sb-stories" }, lines),
  ];
});
