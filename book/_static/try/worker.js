// Runs the models off the page's thread. client.js sends one request at a time.

import { loadModel } from "./models.js";
import { InputError } from "./text.js";

const models = new Map();

self.onmessage = async ({ data: { name, text, settings } }) => {
  try {
    const report = (what, bytes, total) => self.postMessage({ progress: { what, bytes, total } });
    if (!models.has(name)) models.set(name, await loadModel(name, report));
    const started = performance.now();
    const answer = await models.get(name)(text, settings);
    self.postMessage({ answer: { ...answer, milliseconds: performance.now() - started } });
  } catch (error) {
    if (error instanceof InputError) self.postMessage({ answer: { refusal: error.message } });
    else self.postMessage({ failure: error.message ?? String(error) });
  }
};
