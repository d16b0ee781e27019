// Runs the models off the page's thread. client.js sends one request at a time.

import { DownloadError, loadModel } from "./models.js";
import { InputError } from "./text.js";

const BROKEN = "The model could not start. This browser may be too old, or short of memory.";
const models = new Map();

self.onmessage = async ({ data: { name, text, settings, afresh } }) => {
  try {
    const report = (what, bytes) => self.postMessage({ progress: { what, bytes } });
    const downloaded = () => self.postMessage({ downloaded: true });
    if (models.has(name)) downloaded();
    else models.set(name, await loadModel(name, report, downloaded, afresh));
    const started = performance.now();
    const answer = await models.get(name)(text, settings);
    self.postMessage({ answer: { ...answer, milliseconds: performance.now() - started } });
  } catch (error) {
    if (error instanceof InputError) self.postMessage({ answer: { refusal: error.message } });
    else if (error instanceof DownloadError) self.postMessage({ failure: error.message });
    else {
      console.error(error);
      self.postMessage({ failure: BROKEN });
    }
  }
};
