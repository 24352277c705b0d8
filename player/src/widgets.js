// A widget for each parameter. A name or a label only ever becomes text.
/** @import { Player } from "./player.js" */
/** @import { Parameter } from "./script.js" */
import { parseValue } from "./address.js";
import { create } from "./elements.js";
import { SliderScale } from "./slider_scale.js";

/**
 * @typedef {object} Widget
 * @property {HTMLElement} row
 * @property {() => void} refresh Shows the player's present value.
 */

/**
 * One number of a parameter.
 * @typedef {object} Component
 * @property {string} name
 * @property {() => number} get
 * @property {(number: number) => void} set
 */

/** How many steps each key moves a slider by. */
const SLIDER_KEYS = new Map([
  ["ArrowLeft", -1], ["ArrowDown", -1], ["ArrowRight", 1], ["ArrowUp", 1], ["PageDown", -10], ["PageUp", 10],
]);

/**
 * @param {Player} player
 * @param {Parameter} parameter
 * @param {number} index
 * @returns {Widget[]}
 */
export function createWidgets(player, parameter, index) {
  const { name, widget, range } = parameter;
  const letters = widget === "color" ? "rgba" : "xyzw";
  const components = parameter.value.map((_, axis) => ({
    name: parameter.value.length > 1 ? `${name}.${letters[axis]}` : name,
    get: () => player.values[index][axis],
    set: (/** @type {number} */ number) => {
      player.edit(index, player.values[index].with(axis, number));
    },
  }));
  /** @type {(component: Component, axis: number) => Widget} */
  const slider = (component, axis) => {
    const rangeOf = () => (widget === "color" ? [0, 1] : (range?.[axis] ?? [0, player.canvasSize()[axis]]));
    return createSlider(component, () => new SliderScale(rangeOf(), parameter));
  };

  switch (widget) {
    case "color":
      return [createColorPicker(player, parameter, index), ...components.slice(3).map(slider)];
    case "menu":
      return [createMenu(components[0], parameter.menu)];
    case "event":
      return [createTrigger(components[0])];
    case "switch":
      return components.map(createCheckbox);
    case "sliders":
      return components.map(slider);
  }
}

/**
 * @param {string} name
 * @param {HTMLElement} control
 * @param {HTMLElement[]} readout
 */
function createRow(name, control, ...readout) {
  const row = create("label", {});
  control.setAttribute("aria-label", name);
  // Otherwise a browser restores the control after Back, without telling the page.
  control.setAttribute("autocomplete", "off");
  const text = create("span", {});
  // A long name breaks after an underscore if it can.
  text.append(...name.split(/(_)/).flatMap((part) => (part === "_" ? [part, create("wbr", {})] : part)));
  row.append(text, control, ...readout);
  return row;
}

/**
 * @param {Component} component
 * @param {() => SliderScale} scaleOf
 * @returns {Widget}
 */
function createSlider({ name, get, set }, scaleOf) {
  // The browser's own steps would move the thumb of a value that lies between two.
  const input = create("input", { type: "range", step: "any" });
  const output = create("output", { ariaHidden: "true" });
  input.oninput = () => {
    set(scaleOf().valueAt(input.valueAsNumber, input.clientWidth));
  };
  input.onkeydown = (event) => {
    const steps = SLIDER_KEYS.get(event.key);
    if (!steps || event.defaultPrevented || event.altKey || event.metaKey) return;
    event.preventDefault();
    set(scaleOf().stepFrom(get(), steps));
  };
  const refresh = () => {
    const scale = scaleOf();
    input.min = String(scale.positionOf(scale.min));
    input.max = String(scale.positionOf(scale.max));
    input.value = String(scale.positionOf(get()));
    output.value = String(get());
    input.setAttribute("aria-valuetext", output.value);
  };
  return { row: createRow(name, input, output), refresh };
}

/**
 * @param {Component} component
 * @returns {Widget}
 */
function createCheckbox({ name, get, set }) {
  const input = create("input", { type: "checkbox" });
  // The address is written when the click has bubbled up, which is before the input event.
  input.onclick = () => {
    set(Number(input.checked));
  };
  const refresh = () => {
    input.checked = get() !== 0;
  };
  return { row: createRow(name, input), refresh };
}

/**
 * @param {Component} component
 * @param {Parameter["menu"]} entries
 * @returns {Widget}
 */
function createMenu({ name, get, set }, entries) {
  const select = create("select", {});
  select.append(...entries.map(([number, label]) => new Option(label, String(number))));
  select.oninput = () => {
    set(Number(select.value));
  };
  const refresh = () => {
    select.value = String(get());
  };
  return { row: createRow(name, select), refresh };
}

/**
 * @param {Component} component
 * @returns {Widget}
 */
function createTrigger({ name, set }) {
  const button = create("button", { textContent: "Trigger" });
  button.onclick = () => {
    set(1);
  };
  return { row: createRow(name, button), refresh: () => undefined };
}

/**
 * @param {Player} player
 * @param {Parameter} parameter
 * @param {number} index
 * @returns {Widget}
 */
function createColorPicker(player, parameter, index) {
  const input = create("input", { type: "color" });
  input.oninput = () => {
    player.edit(index, parseValue(input.value, parameter, player.values[index]) ?? player.values[index]);
  };
  /** @param {number} part */
  const toHex = (part) => Math.round(255 * Math.min(Math.max(part, 0), 1)).toString(16).padStart(2, "0");
  const refresh = () => {
    input.value = `#${player.values[index].slice(0, 3).map(toHex).join("")}`;
  };
  return { row: createRow(parameter.name, input), refresh };
}
