// Starts the page.
/** @import { Script } from "./script.js" */
import { addControls } from "./controls.js";
import { find } from "./elements.js";
import { followAddress } from "./history.js";
import { loadMedia } from "./media.js";
import { Player } from "./player.js";

/**
 * The errors that are shown in place of the picture, by their source.
 * @type {Record<"address" | "player", unknown>}
 */
const shownErrors = { address: null, player: null };

/**
 * @param {keyof shownErrors} source
 * @param {unknown} error Null clears the source's error.
 */
function showError(source, error) {
  shownErrors[source] = error;
  const shown = shownErrors.address ?? shownErrors.player;
  const element = find("#fault");
  element.hidden = shown === null;
  element.textContent = shown instanceof Error ? shown.message : "";
  for (const panel of ["#parameters", "footer"]) find(panel).inert = shown !== null;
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
  player.addEventListener("status", () => {
    showError("player", player.error);
  });
  addControls(player, script, canvas);
  followAddress(player, script, (error) => {
    showError("address", error);
  });
  await player.build();
}

start().catch((/** @type {unknown} */ error) => {
  showError("player", error);
});
