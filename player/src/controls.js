// Connects the page's controls to the player: the buttons, the parameter panel and the author credit.
/** @import { Player } from "./player.js" */
/** @import { Manifest } from "./manifest.js" */
import { find } from "./elements.js";
import { routeKeys } from "./keyboard.js";
import { autoHideControls } from "./visibility.js";
import { createWidgets } from "./widgets.js";

/** The parameter panel starts expanded only in a page that matches this media query. */
const LARGE_PAGE_QUERY = "(min-width: 640px) and (min-height: 400px)";

/**
 * Connects all buttons, widgets and keyboard shortcuts to the player, and keeps them in sync with its state.
 * @param {Player} player
 * @param {Manifest} manifest
 * @param {HTMLCanvasElement} canvas
 */
export function addControls(player, manifest, canvas) {
  const showControls = autoHideControls();
  const togglePause = () => {
    player.pause(!player.isPaused);
    showControls();
  };
  find("#pause").onclick = togglePause;
  find("#restart").onclick = () => {
    player.restart();
  };
  find("#fullscreen").onclick = toggleFullscreen;
  find("#fullscreen").hidden = !document.fullscreenEnabled;
  addSoundButton(player, canvas);
  addParameters(player, manifest);
  const closeCredit = addCredit();

  const shortcuts = new Map([[" ", togglePause], ["f", toggleFullscreen], ["escape", closeCredit]]);
  routeKeys(player.input, manifest.keys, (key) => {
    const shortcut = player.options.controls ? shortcuts.get(key) : undefined;
    shortcut?.();
    return shortcut !== undefined;
  });

  player.addEventListener("status", () => {
    find("#pause").setAttribute("aria-pressed", String(player.isPaused));
    find("#pause").title = player.isPaused ? "Play" : "Pause";
    find("#sound").setAttribute("aria-pressed", String(player.sound.isOn));
  });
  player.addEventListener("open", () => {
    const { size, controls } = player.options;
    const { body } = document;
    body.classList.toggle("sized", size !== null);
    body.classList.toggle("bare", !controls);
    body.classList.remove("awake");
    body.style.cssText = size ? `--width: ${size[0]}; --height: ${size[1]}` : "";
  });
}

function toggleFullscreen() {
  if (document.fullscreenElement) void document.exitFullscreen();
  else if (document.fullscreenEnabled) void document.documentElement.requestFullscreen();
}

/**
 * Connects the button that turns audio on and off. The button is hidden if the shader has no audio.
 * @param {Player} player
 * @param {HTMLCanvasElement} canvas The first click on the canvas also turns audio on.
 */
function addSoundButton(player, canvas) {
  const button = find("#sound");
  button.hidden = !player.sound.exists;
  button.onclick = () => {
    canvas.onclick = null;
    player.turnSound(!player.sound.isOn);
  };
  canvas.onclick = () => {
    if (!player.options.controls) return;
    canvas.onclick = null;
    player.turnSound(true);
  };
}

/**
 * Fills the parameter panel with widgets, and refreshes them whenever the player's values change.
 * @param {Player} player
 * @param {Manifest} manifest
 */
function addParameters(player, { parameters }) {
  const panel = find("#parameters");
  const widgets = parameters.flatMap((parameter, index) => createWidgets(player, parameter, index));
  find("#widgets").prepend(...widgets.map((widget) => widget.row));
  panel.hidden = widgets.length === 0;
  panel.toggleAttribute("open", matchMedia(LARGE_PAGE_QUERY).matches);
  find("#reset").onclick = () => {
    parameters.forEach((parameter, index) => {
      player.edit(index, parameter.value);
    });
  };
  const refresh = () => {
    for (const widget of widgets) widget.refresh();
  };
  player.addEventListener("values", refresh);
  // The range of a point parameter depends on the canvas size.
  addEventListener("resize", refresh);
}

/** Makes the one-line credit button toggle a panel with the full credit. Returns a function that closes the panel. */
function addCredit() {
  const button = find("#credit");
  const fullText = find("#about");
  /** @param {boolean} isOpen */
  const setOpen = (isOpen) => {
    fullText.hidden = !isOpen;
    button.setAttribute("aria-expanded", String(isOpen));
  };
  fullText.textContent = button.textContent;
  button.onclick = () => {
    setOpen(button.getAttribute("aria-expanded") !== "true");
  };
  const close = () => {
    setOpen(false);
  };
  find("canvas").addEventListener("pointerdown", close);
  return close;
}
