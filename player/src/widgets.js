// Creates the widgets for a parameter. Names and labels come from the shader, so they are inserted as text, not HTML.
/** @import { Player } from "./player.js" */
/** @import { Parameter } from "./manifest.js" */
import { parseValue } from "./address.js";
import { create } from "./elements.js";
import { SliderScale } from "./slider_scale.js";

/**
 * @typedef {object} Widget
 * @property {HTMLElement} row
 * @property {() => void} refresh Shows the player's present value.
 */

/**
 * One component of a parameter's value, such as the x of a vector.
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
 * Creates the widgets for the parameter with this index: a colour picker (with a slider for alpha), a menu, a trigger
 * button, or a checkbox or slider for each component.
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
 * Creates one row of the parameter panel: the name, the control, and any elements that display the value.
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
 * Creates a slider with a display of its value. `scaleOf` is called on each use, because a range can depend on the
 * canvas size.
 * @param {Component} component
 * @param {() => SliderScale} scaleOf
 * @returns {Widget}
 */
function createSlider({ name, get, set }, scaleOf) {
  // The browser's own steps would move the thumb of a value that is between two steps.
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
 * Creates a checkbox that sets a component to 0 or 1.
 * @param {Component} component
 * @returns {Widget}
 */
function createCheckbox({ name, get, set }) {
  const input = create("input", { type: "checkbox" });
  // This uses the click event because the URL is written when the click bubbles up, before the input event fires.
  input.onclick = () => {
    set(Number(input.checked));
  };
  const refresh = () => {
    input.checked = get() !== 0;
  };
  return { row: createRow(name, input), refresh };
}

/**
 * Creates a drop-down menu. Each entry is a value and its label.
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
 * Creates the button of an event parameter. A click sets the value to 1, and the player resets it after one frame.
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
 * Creates a colour picker for the red, green and blue of a parameter. Its alpha is left unchanged.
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
