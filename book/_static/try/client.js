// The page's side of worker.js. The worker starts with the first question.

let worker;
let queue = Promise.resolve();

function send(request, onProgress) {
  return new Promise((resolve, reject) => {
    function fail(message) {
      worker.terminate(); // the next question gets a fresh one
      worker = undefined;
      reject(new Error(message));
    }
    worker ??= new Worker(new URL("worker.js", import.meta.url), { type: "module" });
    worker.onerror = (event) => fail(event.message ?? "its scripts did not load");
    worker.onmessage = ({ data }) => {
      if (data.progress) onProgress(data.progress);
      else if (data.answer) resolve(data.answer);
      else fail(data.failure);
    };
    worker.postMessage(request);
  });
}

/** A model's answer to a text, or `{ refusal }`. `settings` change those of its search. */
export function ask(name, text, settings = {}, onProgress = () => {}) {
  const answer = queue.then(() => send({ name, text, settings }, onProgress));
  queue = answer.catch(() => {});
  return answer;
}
