// A widget for each parameter. A name or a label only ever becomes text.
/** @import { Player } from "./player.js" */
/** @import { Parameter } from "./script.js" */
import { readValue } from "./options.js";

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function create(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

/**
 * @param {string} name
 * @param {HTMLElement} control
 * @param {HTMLElement[]} rest
 */
function row(name, control, ...rest) {
  const label = create("label", {});
  control.setAttribute("aria-label", name);
  label.append(create("span", { textContent: name, title: name }), control, ...rest);
  return label;
}

/**
 * The rows for one parameter.
 * @param {Player} player
 * @param {Parameter} parameter
 * @param {number} index
 * @param {number[]} canvas Its size, which is the range of a point that has none.
 */
export function widgetRows(player, { name, widget, range, step, menu }, index, canvas) {
  const value = () => player.options.values[index];
  /** @type {(component: number, number: number) => void} */
  const setComponent = (component, number) => {
    player.set(index, value().with(component, number));
  };
  const letters = widget === "color" ? "rgba" : "xyzw";
  /** @param {number} component */
  const nameOf = (component) => (value().length > 1 ? `${name}.${letters[component]}` : name);

  /** @param {number} component */
  const slider = (component) => {
    const start = value()[component];
    const [least, most] = widget === "color" ? [0, 1] : (range?.[component] ?? [0, canvas[component]]);
    const [min, max] = [Math.min(least, most, start), Math.max(least, most, start)].map(String);
    const input = create("input", { type: "range", min, max, step: String(step ?? "any"), value: String(start) });
    const output = create("output", {});
    const show = () => (output.value = String(Number(value()[component].toPrecision(3))));
    input.oninput = () => {
      setComponent(component, input.valueAsNumber);
      show();
    };
    show();
    return row(nameOf(component), input, output);
  };

  /** @param {number} component */
  const checkbox = (component) => {
    const input = create("input", { type: "checkbox", checked: value()[component] !== 0 });
    input.oninput = () => {
      setComponent(component, Number(input.checked));
    };
    return row(nameOf(component), input);
  };

  if (widget === "color") {
    /** @param {number} part */
    const hex = (part) => Math.round(255 * Math.min(Math.max(part, 0), 1)).toString(16).padStart(2, "0");
    const input = create("input", { type: "color", value: `#${value().slice(0, 3).map(hex).join("")}` });
    input.oninput = () => {
      player.set(index, readValue(input.value, value()) ?? value());
    };
    return value().length > 3 ? [row(name, input), slider(3)] : [row(name, input)];
  } else if (widget === "menu") {
    const select = create("select", {});
    select.append(...menu.map(([number, label]) => new Option(label, String(number), false, number === value()[0])));
    select.oninput = () => {
      setComponent(0, Number(select.value));
    };
    return [row(name, select)];
  } else if (widget === "event") {
    const button = create("button", { textContent: "Trigger" });
    button.onclick = () => {
      setComponent(0, 1);
    };
    return [row(name, button)];
  }
  return value().map((_, component) => (widget === "switch" ? checkbox(component) : slider(component)));
}
