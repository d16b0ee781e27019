// What a box shows for its models. A panel has `controls`, the search `settings()` that they ask
// for, and `draw(answers)`, which gets one answer, or none yet, for each model.

import { heading, html, menu, show, slider } from "../figures/base.js";
import * as views from "./views.js";

const BEAMS = [1, 2, 3, 5, 10, 20, 50];
const LENGTHS = Array.from({ length: 19 }, (_, i) => i + 2);

/** Shows an answer with `view`, or says why there is none. */
function shown(answer, view) {
  const reason = answer?.refusal ?? answer?.failure;
  if (reason) return html("p", { class: "try-refusal" }, reason);
  return answer ? view(answer) : html("p", { class: "try-waiting" }, "…");
}

/** Gives a fold that is the same element each time, so that it stays as the reader left it. */
function folder(title) {
  const [fold, summary] = [html("details"), html("summary", {}, title)];
  return (...content) => {
    show(fold, summary, content);
    return fold;
  };
}

export function headlinePanel(models, ask, kept) {
  const alone = models.length === 1;
  const { beam, min_length: least, max_length: most } = models[0];
  const own = (value) => (alone ? `${value} (default)` : "each model's own");
  const beams = BEAMS.filter((size) => !(alone && size === beam));
  const lengths = LENGTHS.filter((words) => !(alone && words === least && words === most));
  const range = least === most ? `${most} tokens` : `${least} to ${most} tokens`;
  const beamNames = beams.map((size) => (size === 1 ? "1 (greedy)" : `${size}`));

  function keptMenu(label, options) {
    const changed = (index) => {
      kept.keep({ settings: { ...kept.settings, [label]: index } });
      ask();
    };
    return menu(label, options, changed, kept.settings[label]);
  }

  const beamMenu = keptMenu("Beam size", [own(beam), ...beamNames]);
  const lengthMenu = keptMenu("Length", [own(range), ...lengths.map((n) => `${n} tokens`)]);

  const fold = folder("The tokens, as read and as written");

  function settings() {
    const size = beams[beamMenu.input.selectedIndex - 1];
    const words = lengths[lengthMenu.input.selectedIndex - 1];
    return { ...(size && { beam: size }), ...(words && { min_length: words, max_length: words }) };
  }

  function row(model, answer) {
    const style = { "--try-colour": model.colour };
    if (model.task === "summaries") {
      const title = alone ? `Headline (${model.title})` : model.title;
      return html(
        "div",
        { class: "try-row", style },
        heading(title),
        shown(answer, views.headline),
      );
    }
    const title = heading(`${model.title}, which takes any text for a film review`);
    const view = (found) => [views.label(found), views.extract(found, 1)];
    return html("div", { class: "try-row", style }, title, shown(answer, view));
  }

  function draw(answers) {
    const written = models
      .map((model, i) => ({ ...answers[i], name: alone ? "It" : model.title }))
      .filter((answer) => answer.summary);
    const [first] = written;
    return [
      models.map((model, i) => row(model, answers[i])),
      first?.read < first?.size && views.note(views.extent(first), " ", views.toArticles()),
      first && views.headlineLegend(),
      first && "max_length" in settings() && views.lengthLegend(),
      fold(
        first && views.tokenLine(`${first.name} reads`, first.source),
        written.map((answer) => views.tokenLine(`${answer.name} writes`, answer.summary)),
        views.newsLegend(models),
      ),
    ];
  }

  const prompt = "The first sentence of a news story";
  return { prompt, action: "Summarize", controls: [beamMenu, lengthMenu], settings, draw };
}

export function articlePanel([model]) {
  const fold = folder("What the model itself wrote, in its tokens");

  function view(found) {
    const attributes = { class: "try-row try-article", style: { "--try-colour": model.colour } };
    return [
      html("div", attributes, heading("Summary"), views.headline(found)),
      views.note(
        views.extent(found),
        " The summary is the first sentence, and those that the model's own words draw on.",
      ),
      fold(views.tokenLine("It writes", found.summary)),
    ];
  }

  const draw = ([answer]) => shown(answer, view);
  const prompt = "A whole news article";
  return { prompt, action: "Summarize", controls: [], settings: () => ({}), draw };
}

export function reviewPanel([model], redraw, kept) {
  let m = kept.settings.sentences ?? 2;
  const control = slider("Sentences to keep", ["1"], (index) => {
    m = index + 1;
    kept.keep({ settings: { sentences: m } });
    redraw();
  });

  function view(found) {
    const count = found.sentences.length;
    control.set(
      Math.min(m, count) - 1,
      found.sentences.map((_, i) => `${i + 1} of ${count}`),
    );
    const title = heading(`Label and extract by ${model.title}`);
    const attributes = { class: "try-row", style: { "--try-colour": model.colour } };
    return [
      html("div", attributes, title, views.label(found), views.extract(found, m)),
      views.saliency(found, m),
      views.reviewLegend(),
    ];
  }

  function draw([answer]) {
    control.input.disabled = !(answer?.sentences?.length > 1);
    return shown(answer, view);
  }

  const prompt = "A film review";
  return { prompt, action: "Explain", controls: [control], settings: () => ({}), draw };
}
