// A headline over its source, with one or more maps of weights between them.
import { argmax, controls, heading, html, mount, percent, show, slider, status, toggle } from "./base.js";
import { heatMap } from "./heatmap.js";
import { relative, storyMenu, wordLine } from "./words.js";

function alignmentOf(story, headlineLabel, chooseRow) {
  const said = status();
  const headline = wordLine(story.summary, chooseRow);
  const views = story.maps.map((map) => {
    const most = Math.max(...map.weights.flat());
    const grid = heatMap({
      rows: story.summary,
      columns: story.source,
      values: map.weights.map((row) => row.map((weight) => weight / most)),
      pointed: chooseRow,
    });
    const line = wordLine(story.source, (column) => showColumn(map, column), story.unknown);
    return { ...map, grid, line, most };
  });

  function showRow(row, column) {
    headline.shade([], row);
    const parts = views.map(({ name, weights, grid, line }) => {
      const j = column ?? argmax(weights[row]);
      line.shade(relative(weights[row]), column);
      grid.mark({ row });
      const most = column === undefined ? "most, " : "";
      return `${name}: ${most}${percent(weights[row][j])} on “${story.source[j]}”.`;
    });
    show(said, html("b", {}, `For “${story.summary[row]}”. `), parts.join(" "));
  }

  function showColumn(map, column) {
    const received = map.weights.map((row) => row[column]);
    const row = argmax(received);
    headline.shade(relative(received));
    for (const { grid, line } of views) {
      line.shade([], column);
      grid.mark({ column });
    }
    const most = `most, ${percent(received[row])}, for “${story.summary[row]}”.`;
    show(said, html("b", {}, `On “${story.source[column]}”. `), `${map.name}: ${most}`);
  }

  const nodes = [
    heading(headlineLabel),
    headline,
    views.map((view) => [heading(`${view.name}, over the source`), view.line]),
    said,
    views.map((view) => [
      heading(`${view.name}, for every word. Full colour is ${percent(view.most)}.`),
      view.grid,
      view.note && html("p", { class: "sb-note" }, view.note),
    ]),
  ];
  return { nodes, showRow };
}

mount(({ stories, headline }) => {
  const body = html("div");
  const state = { story: 0, swapped: false };
  let view;
  const word = slider("Word", [""], (row) => view.showRow(row));

  function draw(row) {
    const story = state.swapped ? stories[state.story].swapped : stories[state.story];
    view = alignmentOf(story, headline, (i, column) => {
      word.set(i);
      view.showRow(i, column);
    });
    show(body, view.nodes);
    word.set(row, story.summary);
    view.showRow(row);
  }
  const sharpest = (index) => argmax(stories[index].maps[0].weights.map((row) => Math.max(...row)));
  draw(sharpest(0));

  const story = storyMenu(stories, (index) => {
    state.story = index;
    draw(sharpest(index));
  });
  const swap = toggle("Swap the source's halves", false, (on) => {
    state.swapped = on;
    draw(word.input.valueAsNumber);
  });
  return [controls(story, stories[0].swapped && swap, word), body];
});
