// Starts the page.
/** @import { Script } from "./script.js" */
import { addControls, find } from "./controls.js";
import { loadMedia } from "./media.js";
import { Player } from "./player.js";

/** @param {unknown} fault */
function showFault(fault) {
  Object.assign(find("#fault"), { hidden: false, textContent: fault instanceof Error ? fault.message : String(fault) });
}

async function start() {
  /** @type {unknown} */
  const parsed = JSON.parse(find("#script").textContent);
  const script = /** @type {Script} */ (parsed);
  const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
  // The picture is kept, so that it can be saved from the browser's menu.
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false, preserveDrawingBuffer: true });
  if (!gl) throw new Error("This picture needs WebGL2, which this browser lacks or has turned off.");

  const player = new Player(canvas, gl, script, await loadMedia(script));
  player.addEventListener("error", (event) => {
    if (event instanceof ErrorEvent) showFault(event.error);
  });
  addControls(player, script, canvas);
  addEventListener("hashchange", () => {
    player.open(location.hash);
  });
  player.open(location.hash);
  await player.build();
}

start().catch(showFault);
