// The page's side of worker.js. The worker starts with the first question.

const PATIENCE = 30000; // milliseconds without a word from the worker, after which it has stalled
const STALLED = "The download has stalled. Check your connection.";
const NO_SCRIPTS = "The model's program did not load. Check your connection.";

let worker;
let queue = Promise.resolve();
const failed = new Set(); // models whose files must not come from the browser's cache

function send(request, onProgress) {
  return new Promise((resolve) => {
    let timer;
    function wait() {
      clearTimeout(timer);
      timer = setTimeout(() => fail(STALLED), PATIENCE);
    }
    function end(answer) {
      clearTimeout(timer);
      resolve(answer);
    }
    function fail(failure) {
      worker?.terminate(); // which ends its downloads. The next question gets a fresh one.
      worker = undefined;
      failed.add(request.name);
      end({ failure, stalled: failure === STALLED });
    }
    worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = () => fail(NO_SCRIPTS);
    worker.onmessage = ({ data }) => {
      if (data.failure) return fail(data.failure);
      if (data.answer) return end(data.answer);
      if (data.downloaded) return clearTimeout(timer); // a slow device may take its time
      wait();
      onProgress(data.progress);
    };
    worker.postMessage({ ...request, afresh: failed.delete(request.name) });
    wait();
  });
}

/** A model's answer to a text, or `{ refusal }` if the text is at fault, or else `{ failure }`.
 * `settings` change those of its search. */
export function ask(name, text, settings = {}, onProgress = () => {}) {
  queue = queue
    .then(() => send({ name, text, settings }, onProgress))
    .catch(() => ({ failure: "This browser cannot run the model." }));
  return queue;
}
