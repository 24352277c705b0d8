// The buttons, the parameters and the credit. They show while the pointer moves.
/** @import { Player } from "./player.js" */
/** @import { Script } from "./script.js" */
import { isForControl } from "./input.js";
import { widgetRows } from "./sliders.js";

const IDLE_MILLISECONDS = 3000;
/** In a narrower page the parameters start folded. */
const ROOMY_PIXELS = 640;

/** @param {string} selector */
export function find(selector) {
  const element = document.querySelector(selector);
  if (!(element instanceof HTMLElement)) throw new Error(`The page has no ${selector}.`);
  return element;
}

/**
 * @param {Player} player
 * @param {Script} script
 * @param {HTMLCanvasElement} canvas
 */
export function addControls(player, script, canvas) {
  const { body } = document;
  const [pause, sound, parameters] = ["#pause", "#sound", "#parameters"].map(find);

  let timer = 0;
  const doze = () => {
    if (document.querySelector(".panel:hover")) wake();
    // Whoever finds it paused needs the button that plays it.
    else if (!player.isPaused || player.options.size) body.classList.remove("awake");
  };
  const wake = () => {
    body.classList.add("awake");
    clearTimeout(timer);
    timer = setTimeout(doze, IDLE_MILLISECONDS);
  };
  addEventListener("pointermove", wake);
  addEventListener("pointerdown", wake);

  const togglePause = () => {
    player.pause(!player.isPaused);
    wake();
  };
  const toggleFullscreen = () => {
    if (document.fullscreenElement) void document.exitFullscreen();
    else if (document.fullscreenEnabled) void document.documentElement.requestFullscreen();
  };
  /** @param {boolean} isOn */
  const turnSound = (isOn) => {
    canvas.onclick = null;
    player.sound.turn(isOn);
    player.pause(player.isPaused);
  };
  pause.onclick = togglePause;
  find("#restart").onclick = () => {
    player.restart();
  };
  Object.assign(find("#fullscreen"), { onclick: toggleFullscreen, hidden: !document.fullscreenEnabled });
  sound.hidden = !player.sound.exists;
  sound.onclick = () => {
    turnSound(!player.sound.isOn);
  };
  canvas.onclick = () => {
    turnSound(true);
  };
  // A shader that reads the keyboard has all of it.
  addEventListener("keydown", (event) => {
    if (player.readsKeys || isForControl(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === " ") togglePause();
    if (event.key === "f") toggleFullscreen();
  });
  // Otherwise a finger scrolls the page that this one lies in.
  if (script.steps.some((step) => step.followsMouse || step.followsPointer)) canvas.style.touchAction = "none";

  player.addEventListener("change", () => {
    pause.setAttribute("aria-pressed", String(player.isPaused));
    sound.setAttribute("aria-pressed", String(player.sound.isOn));
  });
  player.addEventListener("open", () => {
    const { size } = player.options;
    body.classList.toggle("sized", size !== null);
    if (size) body.style.cssText = `--width: ${size[0]}; --height: ${size[1]}`;
    if (size) body.classList.remove("awake");
    else wake();
    const pixels = size ?? [innerWidth, innerHeight].map((side) => Math.round(side * devicePixelRatio));
    const rows = script.parameters.flatMap((parameter, index) => widgetRows(player, parameter, index, pixels));
    parameters.replaceChildren(find("summary"), ...rows);
    Object.assign(parameters, { hidden: rows.length === 0, open: innerWidth >= ROOMY_PIXELS });
  });
}
