// One "Try it" box: the reader's text, the controls, and the questions that go to the models.

import { controls, html, show, status } from "../figures/base.js";
import { ask } from "./client.js";
import { ownText } from "./own_text.js";
import { articlePanel, headlinePanel, reviewPanel } from "./panels.js";
import { count, note } from "./views.js";

const LONGEST = 100000; // characters
const PAUSE = 300; // milliseconds without a key, after which the text goes to the models

const megabytes = (bytes) => `${Math.ceil(bytes / 1e6)} MB`;
const button = (text, onclick, more) => html("button", { type: "button", onclick, ...more }, text);

function objection(text) {
  if (!text.trim()) return "The box is empty. Type some text, or choose Next example.";
  const length = [...text].length;
  if (length <= LONGEST) return undefined;
  return `That is ${count(length)} characters. Please shorten it to ${count(LONGEST)} or fewer.`;
}

export function mountBox(root) {
  const { models, examples, runtime, caveat, failures } = JSON.parse(root.dataset.box);
  const own = ownText(root.dataset.models);
  const [line, result] = [status(), html("div", { class: "try-result" })];
  const bar = html("progress", { "aria-label": "Download", hidden: true });
  const input = html("textarea", {
    rows: 3,
    spellcheck: "false",
    autocomplete: "off", // or a browser would put back text of its own accord
    oninput: typed,
    onkeydown: keyed,
  });
  const back = button("Back to your text", () => showOwnText(earlier()), { hidden: true });
  const panel = {
    labels: () => reviewPanel(models, draw, own),
    summaries: () => headlinePanel(models, run, own),
    articles: () => articlePanel(models),
  }[models[0].task]();
  let [example, answers, timer] = [-1, [], undefined];
  let turn = 0; // rises with each change, so that a late answer to an earlier text is dropped
  let busy = Promise.resolve();

  function draw() {
    show(result, panel.draw(answers));
    result.hidden = !answers.length;
  }

  /** The index of the reader's text before the one in the box, or else of their last. */
  function earlier() {
    const others = [...own.texts.keys()].filter((i) => i !== own.shown && own.texts[i].trim());
    return others.findLast((i) => i < own.shown) ?? others.at(-1);
  }

  /** `state` is example, working, done, refused or failed. */
  function say(state, ...message) {
    root.dataset.state = state;
    if (line.textContent !== message[0]) show(line, message);
    bar.hidden = true;
    back.hidden = earlier() === undefined;
  }

  /** Takes the old answers away at once, so that none stands under a new text. */
  function work() {
    answers = models.map(() => undefined);
    draw();
    if (root.dataset.state !== "working") say("working", "Working…");
  }

  function stop(state, message) {
    answers = [];
    draw();
    say(state, message);
  }

  /** A download goes on while the reader types, so its progress belongs to no one turn. */
  function progress(model, { what, bytes }) {
    if (root.dataset.state !== "working") return;
    const [name, total] = what === "model" ? [model.title, model.bytes] : ["the runtime", runtime];
    say("working", `Loading ${name}, ${megabytes(total)}…`);
    Object.assign(bar, { hidden: false, value: Math.min(bytes / total, 1) });
  }

  async function askAll(text, mine) {
    for (const [i, model] of models.entries()) {
      if (mine !== turn) return;
      const answer = await ask(model.name, text, panel.settings(), (news) => progress(model, news));
      if (mine !== turn) return;
      answers[i] = answer;
      if (answer.stalled) answers.fill(answer, i); // or each of the others would wait as long
      draw();
      if (answer.stalled) break;
    }
    const retry = `Choose ${panel.action} to try again.`;
    if (answers.every((a) => a.refusal)) return stop("refused", answers[0].refusal);
    if (answers.every((a) => a.failure)) return stop("failed", `${answers[0].failure} ${retry}`);
    if (answers.some((a) => a.failure)) return say("failed", `Not every model loaded. ${retry}`);
    const time = Math.round(answers.reduce((sum, answer) => sum + (answer.milliseconds ?? 0), 0));
    const spoken = [...result.querySelectorAll(".try-answer")].map((node) => node.textContent);
    const forScreenReaders = html("span", { class: "sb-alt" }, ` ${spoken.join(". ")}`);
    say("done", `Computed in your browser in ${time} ms.`, forScreenReaders);
  }

  function newTurn() {
    clearTimeout(timer);
    return ++turn;
  }

  function run() {
    const [mine, text] = [newTurn(), input.value];
    const reason = objection(text);
    if (reason) return stop("refused", reason);
    work();
    busy = busy.then(() => askAll(text, mine));
  }

  /** To type over an example starts a new text, so an earlier one is not lost. */
  function typed() {
    const shown = own.shown < 0 ? own.texts.length : own.shown;
    own.texts[shown] = input.value;
    own.keep({ shown });
    newTurn();
    work();
    timer = setTimeout(run, PAUSE);
  }

  function keyed(event) {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) run();
  }

  function showOwnText(shown) {
    if (document.activeElement === back) input.focus();
    own.keep({ shown });
    input.value = own.texts[shown];
    run();
  }

  function showNextExample() {
    example = (example + 1) % examples.length;
    const { text, failure, remark } = examples[example];
    own.keep({ shown: -1 });
    input.value = text;
    if (Object.keys(panel.settings()).length) return run();
    newTurn();
    answers = examples[example].answers;
    draw();
    const size = megabytes(models.reduce((sum, model) => sum + model.bytes, runtime));
    const title = `Example ${example + 1} of ${examples.length}${failure ? ", a failure" : ""}. `;
    say(
      "example",
      html("b", {}, title),
      `${remark} Your own text stays in your browser, which fetches up to ${size} for it, `,
      "the runtime included.",
    );
  }

  const href = new URL(`../../${failures}`, import.meta.url);
  show(
    root,
    html("label", { class: "try-input" }, html("span", { class: "sb-title" }, panel.prompt), input),
    controls(
      button(panel.action, run, { class: "try-run" }),
      button("Next example", showNextExample),
      back,
      panel.controls,
    ),
    result,
    html("div", { class: "try-status" }, line, bar),
    note(`${caveat}: see `, html("a", { href }, "where they fail"), "."),
  );
  root.classList.add("sb-figure", "sb-drawn");
  if (own.texts[own.shown]?.trim()) showOwnText(own.shown);
  else showNextExample();
}
