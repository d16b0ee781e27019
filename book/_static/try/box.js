// One "Try it" box: the reader's text, the controls, and the questions that go to the models.

import { controls, html, show, status } from "../figures/base.js";
import { ask } from "./client.js";
import { headlinePanel, reviewPanel } from "./panels.js";

const LONGEST = 10000; // characters
const PAUSE = 300; // milliseconds without a key, after which the text goes to the models

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
const count = (n) => n.toLocaleString("en");

function objection(text) {
  if (!text.trim()) return "The box is empty. Type some text, or choose Next example.";
  const length = [...text].length;
  if (length <= LONGEST) return undefined;
  return `That is ${count(length)} characters. Please shorten it to ${count(LONGEST)} or fewer.`;
}

export function mountBox(root) {
  const { models, examples } = JSON.parse(root.dataset.box);
  const [line, result] = [status(), html("div", { class: "try-result" })];
  const bar = html("progress", { "aria-label": "Download", hidden: true });
  const input = html("textarea", {
    rows: 4,
    spellcheck: "false",
    oninput: typed,
    onkeydown: keyed,
  });
  const panel =
    models[0].task === "labels" ? reviewPanel(models, draw) : headlinePanel(models, run);
  let [example, answers, timer] = [0, [], undefined];
  let turn = 0; // rises with each change, so that a late answer to an earlier text is dropped
  let busy = Promise.resolve();

  function draw() {
    show(result, answers.length ? panel.draw(answers) : []);
  }

  /** `state` is example, working, done, refused or failed. */
  function say(state, message) {
    root.dataset.state = state;
    if (line.textContent !== message) line.textContent = message;
    bar.hidden = true;
  }

  function work() {
    if (root.dataset.state !== "working") say("working", "Working…");
  }

  function stop(state, message) {
    answers = [];
    panel.draw(answers);
    draw();
    say(state, message);
  }

  /** A download goes on while the reader types, so its progress belongs to no one turn. */
  function progress(model, { what, bytes, total }) {
    if (root.dataset.state !== "working") return;
    const name = what === "model" ? `${model.title}, ${megabytes(total)}` : "the runtime";
    say("working", `Loading ${name}…`);
    bar.hidden = false;
    if (total) bar.value = bytes / total;
    else bar.removeAttribute("value");
  }

  async function askAll(text, mine) {
    const found = models.map(() => undefined);
    for (const [i, model] of models.entries()) {
      const report = (news) => progress(model, news);
      if (mine === turn) found[i] = await ask(model.name, text, panel.settings(), report);
      if (mine !== turn) return;
      answers = found;
      draw();
    }
    const time = Math.round(found.reduce((sum, answer) => sum + (answer.milliseconds ?? 0), 0));
    const refusal = found.every((answer) => answer.refusal) && found[0].refusal;
    if (refusal) return stop("refused", refusal);
    say("done", `Computed in your browser in ${time} ms.`);
    const spoken = [...result.querySelectorAll(".try-answer")].map((node) => node.textContent);
    line.append(html("span", { class: "sb-alt" }, ` ${spoken.join(". ")}`)); // for screen readers
  }

  function newTurn() {
    clearTimeout(timer);
    return ++turn;
  }

  function run() {
    const [mine, text] = [newTurn(), input.value];
    if (objection(text)) return stop("refused", objection(text));
    work();
    busy = busy
      .then(() => askAll(text, mine))
      .catch((error) => {
        const advice = `Choose ${panel.action} to retry.`;
        if (mine === turn) stop("failed", `The model could not run (${error.message}). ${advice}`);
      });
  }

  function typed() {
    newTurn();
    work();
    timer = setTimeout(run, PAUSE);
  }

  function keyed(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  }

  function showExample(index) {
    example = index % examples.length;
    input.value = examples[example].text;
    if (Object.keys(panel.settings()).length) return run();
    newTurn();
    answers = examples[example].answers;
    draw();
    const size = megabytes(models.reduce((sum, model) => sum + model.bytes, 0));
    say(
      "example",
      `Model-written example ${example + 1} of ${examples.length}, answered in advance. Your own ` +
        `text stays in your browser, which fetches ${size} of weights and a runtime on first use.`,
    );
  }

  const next = () => showExample(example + 1);
  show(
    root,
    html("label", { class: "try-input" }, html("span", { class: "sb-title" }, panel.prompt), input),
    controls(
      html("button", { type: "button", class: "try-run", onclick: run }, panel.action),
      html("button", { type: "button", onclick: next }, "Next example"),
      panel.controls,
    ),
    html("div", { class: "try-status" }, line, bar),
    result,
  );
  root.classList.add("sb-figure", "sb-drawn");
  showExample(0);
}
