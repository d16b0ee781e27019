// Fetches a model that sumbook.display.browser has exported, and starts ONNX Runtime on it.

import * as ort from "../vendor/ort/ort.wasm.min.mjs";
import { classifier } from "./classifier.js";
import { summarizer } from "./summarizer.js";

const WEIGHTS = "weights.bin";
const RUNTIME = "../vendor/ort/ort-wasm-simd-threaded.wasm";

ort.env.wasm.numThreads = 1; // more need HTTP headers that a static host does not send

/** A failure of the network or the site. Its message is shown as it is. */
export class DownloadError extends Error {}

const CUT = "The download was cut off. Check your connection.";
const failWith = (message) => () => Promise.reject(new DownloadError(message));

/** A file's bytes. Calls `received` with the size of each piece. */
async function download(path, cache, received) {
  const response = await fetch(new URL(path, import.meta.url), { cache }).catch(
    failWith("The site could not be reached. Check your connection."),
  );
  if (!response.ok) {
    throw new DownloadError(`The site did not send the model (error ${response.status}).`);
  }
  const counter = new TransformStream({
    transform(piece, stream) {
      received(piece.length);
      stream.enqueue(piece);
    },
  });
  const body = new Response(response.body.pipeThrough(counter));
  return new Uint8Array(await body.arrayBuffer().catch(failWith(CUT)));
}

function integers(values, shape = [values.length]) {
  return new ort.Tensor("int64", BigInt64Array.from(values, BigInt), shape);
}

/** Returns answer(text, settings). Calls `progress(what, bytes)` while it downloads, and then
 * `downloaded()`. `afresh` takes nothing from the browser's cache, which may hold what made an
 * earlier try fail. */
export async function loadModel(name, progress, downloaded, afresh) {
  const cache = afresh ? "reload" : "default";
  const counter = (what) => {
    let bytes = 0;
    return (more) => {
      bytes += more;
      progress(what, bytes);
    };
  };
  // A server that names no length can end a file early without an error, so each one is checked.
  const received = counter("model");
  const described = await download(`models/${name}/model.json`, cache, received);
  const card = await new Response(described).json().catch(failWith(CUT));
  const downloads = Object.entries(card.files).map(async ([file, size]) => {
    const content = await download(`models/${name}/${file}?${card.version}`, cache, received);
    if (content.length !== size) throw new DownloadError(CUT);
    return [file, content];
  });
  const { [WEIGHTS]: data, ...graphs } = Object.fromEntries(await Promise.all(downloads));
  ort.env.wasm.wasmBinary ??= await download(RUNTIME, cache, counter("runtime"));
  downloaded();

  const sessions = {};
  for (const [file, graph] of Object.entries(graphs)) {
    const options = { externalData: [{ path: WEIGHTS, data }], logSeverityLevel: 3 };
    sessions[file] = await ort.InferenceSession.create(graph, options);
  }

  async function run(graph, feed) {
    const session = sessions[`${graph}.onnx`];
    const used = session.inputNames.map((input) => [input, feed[input]]);
    return session.run(Object.fromEntries(used));
  }

  const ids = new Map(card.words.map((word, id) => [word, id]));
  return (card.task === "labels" ? classifier : summarizer)({ card, ids, integers, run });
}
