// The entry point of the player, which plays a shader in a page that `halfshade bundle` has written.
//
// The page contains a JSON manifest (manifest.d.ts) with the passes, media and parameters. player.js decides when to
// render a frame, renderer.js renders it with WebGL2, and controls.js and history.js connect the page's widgets and its
// URL. Start reading at `start` below, and then player.js.
//
// src/publish/player.rs joins these modules into one script, so top-level names must be unique across all of them.
/** @import { Manifest } from "./manifest.js" */
import { addControls } from "./controls.js";
import { find } from "./elements.js";
import { followAddress } from "./history.js";
import { loadMedia } from "./media.js";
import { Player } from "./player.js";

/**
 * The current error from each source. An error is shown in place of the image.
 * @type {Record<"address" | "player", unknown>}
 */
const shownErrors = { address: null, player: null };

/**
 * Records an error, and updates the page's error display. A URL error takes precedence over a player error.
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

/** Reads the embedded manifest, creates the player and its controls, and compiles the shader. */
async function start() {
  /** @type {unknown} */
  const parsed = JSON.parse(find("#script").textContent);
  const manifest = /** @type {Manifest} */ (parsed);
  const canvas = /** @type {HTMLCanvasElement} */ (find("canvas"));
  // The drawing buffer is preserved, so that the image can be saved from the browser's context menu.
  const gl = canvas.getContext("webgl2", { alpha: false, antialias: false, depth: false, preserveDrawingBuffer: true });
  if (!gl) throw new Error("This picture needs WebGL2, which this browser lacks or has turned off.");

  const player = new Player(canvas, gl, manifest, await loadMedia(manifest));
  player.addEventListener("status", () => {
    showError("player", player.error);
  });
  addControls(player, manifest, canvas);
  followAddress(player, manifest, (error) => {
    showError("address", error);
  });
  await player.build();
}

start().catch((/** @type {unknown} */ error) => {
  showError("player", error);
});
