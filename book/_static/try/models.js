// Fetches a model that sumbook.display.browser has exported, and starts ONNX Runtime on it.

import * as ort from "../vendor/ort/ort.wasm.min.mjs";
import { classifier } from "./classifier.js";
import { summarizer } from "./summarizer.js";

const WEIGHTS = "weights.bin";
const RUNTIME = "../vendor/ort/ort-wasm-simd-threaded.wasm";

ort.env.wasm.numThreads = 1; // more need HTTP headers that a static host does not send

/** A file's bytes. Calls `received` with the size of each piece. */
async function download(path, received = () => {}) {
  const response = await fetch(new URL(path, import.meta.url));
  if (!response.ok) throw new Error(`${path} gave HTTP ${response.status}`);
  const counter = new TransformStream({
    transform(piece, stream) {
      received(piece.length);
      stream.enqueue(piece);
    },
  });
  return new Uint8Array(await new Response(response.body.pipeThrough(counter)).arrayBuffer());
}

function integers(values, shape = [values.length]) {
  return new ort.Tensor("int64", BigInt64Array.from(values, BigInt), shape);
}

/** Returns answer(text, settings). Calls `progress(what, bytes, total)` while it downloads; the
 * runtime's total is not known, since a server gives only its compressed size. */
export async function loadModel(name, progress) {
  const counter = (what, total) => {
    let bytes = 0;
    return (more) => {
      bytes += more;
      progress(what, bytes, total);
    };
  };
  const card = JSON.parse(new TextDecoder().decode(await download(`models/${name}/model.json`)));
  const received = counter(
    "model",
    Object.values(card.files).reduce((a, b) => a + b),
  );
  const downloads = Object.keys(card.files).map(async (file) => {
    return [file, await download(`models/${name}/${file}?${card.version}`, received)];
  });
  const { [WEIGHTS]: data, ...graphs } = Object.fromEntries(await Promise.all(downloads));
  ort.env.wasm.wasmBinary ??= await download(RUNTIME, counter("runtime"));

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
