// Parses and formats the hash of the page's URL (its "address"), which contains options of `halfshade render` and
// parameter values by name. The error messages match those of the command line.
/** @import { Parameter, Manifest } from "./manifest.js" */
import { nearestName } from "./spelling.js";

/**
 * @typedef {object} Options
 * @property {number[] | null} size
 * @property {number | null} fps
 * @property {number | null} time
 * @property {number | null} date Milliseconds since 1970. A date has no time zone, so it is kept as if it were in UTC.
 * @property {number[] | null} mouse
 * @property {boolean} controls
 */

/**
 * @typedef {object} Address
 * @property {Options} options
 * @property {string[]} optionTexts Each option as `name=value`, which is written back unchanged.
 * @property {number[][]} values The value of each of the manifest's parameters.
 */

/** @type {Options} */
export const DEFAULT_OPTIONS = { size: null, fps: null, time: null, date: null, mouse: null, controls: true };

/** A parameter that has the name of an option is written as `set=NAME=VALUE`. */
const SET = "set";
const DECIMAL = /^\s*[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?\s*$/i;
const HEX_COLOR = /^#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/i;
const INTEGER_RANGES = { int: [-(2 ** 31), 2 ** 31 - 1], uint: [0, 2 ** 32 - 1], bool: [0, 1] };

/**
 * For each option, a parser that returns null for invalid text, and the help to show in that case.
 * @type {{ [Name in keyof Options]: { parse: (text: string) => Options[Name] | null, help: string } }}
 */
const OPTION_SYNTAX = {
  size: { parse: parseSize, help: "give a width and a height of at least 1, such as 1280x720" },
  fps: { parse: parseRate, help: "give a rate above 0, such as 30 or 30000/1001" },
  time: { parse: parseSeconds, help: "give seconds, from 0 up" },
  date: { parse: parseDate, help: "give a date, such as 2025-06-15T12:30:00" },
  mouse: { parse: (text) => parseNumbers(text, ",", 2), help: "give two numbers, such as 320,180" },
  controls: { parse: (text) => (["0", "1"].includes(text) ? text === "1" : null), help: "give 0 or 1" },
};
const OPTION_NAMES = Object.keys(OPTION_SYNTAX);

/**
 * Parses the URL's hash into options and parameter values. Throws an error for the first invalid part.
 * @param {string} hash
 * @param {Manifest} manifest
 * @returns {Address}
 */
export function parseAddress(hash, manifest) {
  const options = { ...DEFAULT_OPTIONS };
  const optionTexts = [];
  const values = manifest.parameters.map((parameter) => parameter.value);
  // A plus is a sign here, and not a space.
  for (const [key, text] of new URLSearchParams(hash.slice(1).replaceAll("+", "%2B"))) {
    if (OPTION_NAMES.includes(key)) {
      const { parse, help } = OPTION_SYNTAX[/** @type {keyof Options} */ (key)];
      const value = parse(text);
      if (value === null) throw new Error(`error: invalid value '${text}' for '${key}': ${help}`);
      Object.assign(options, { [key]: value });
      optionTexts.push(`${key}=${encode(text)}`);
      continue;
    }
    const [name, valueText = ""] = key === SET ? text.split(/=(.*)/s) : [key, text];
    const index = manifest.parameters.findIndex((parameter) => parameter.name === name);
    if (index < 0) throw unknownNameError(name, manifest);
    const parameter = manifest.parameters[index];
    const value = parseValue(valueText, parameter, values[index]);
    if (!value) throw parameterError(`${name} takes ${parameter.takes}, not \`${valueText}\``, manifest);
    values[index] = value;
  }
  return { options, optionTexts, values };
}

/**
 * Returns the URL hash for these options and parameter values. Parameters at their default value are omitted.
 * @param {string[]} optionTexts
 * @param {number[][]} values
 * @param {Manifest} manifest
 */
export function formatAddress(optionTexts, values, manifest) {
  const parts = [...optionTexts];
  for (const [index, parameter] of manifest.parameters.entries()) {
    const { name, widget } = parameter;
    if (widget === "event" || values[index].join() === parameter.value.join()) continue;
    const prefix = name === SET || OPTION_NAMES.includes(name) ? `${SET}=` : "";
    parts.push(`${prefix}${encode(name)}=${encode(formatValue(values[index], parameter))}`);
  }
  return `#${parts.join("&")}`;
}

/**
 * Parses a value as `--set` does. Returns null if it does not fit the parameter.
 * @param {string} text
 * @param {Parameter} parameter
 * @param {number[]} current A colour with no alpha keeps the alpha of this value.
 */
export function parseValue(text, { scalar }, current) {
  const numbers = HEX_COLOR.test(text)
    ? parseHexColor(text, current)
    : text.split(",").map((part) => ({ true: 1, false: 0 })[part.trim()] ?? parseNumber(part));
  const value = numbers.length === 1 ? current.map(() => numbers[0]) : numbers;
  /** @param {number} number */
  const fits = (number) => {
    if (scalar === "float") return Number.isFinite(Math.fround(number));
    const [min, max] = INTEGER_RANGES[scalar];
    return !HEX_COLOR.test(text) && Number.isInteger(number) && min <= number && number <= max;
  };
  return value.length === current.length && value.every(fits) ? value : null;
}

/**
 * Returns the value of `iDate`: year, month, day and seconds since midnight. The date is `seconds` after `start`, the
 * `date` option in milliseconds, or the current local time if `start` is null.
 * @param {number | null} start
 * @param {number} seconds
 */
export function dateUniform(start, seconds) {
  const date = new Date(start === null ? Date.now() - 60000 * new Date().getTimezoneOffset() : start + 1000 * seconds);
  const sinceMidnight = date.getTime() - new Date(date).setUTCHours(0, 0, 0, 0);
  return [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), sinceMidnight / 1000];
}

/**
 * Formats a parameter's value as `--set` accepts it, with commas between the components.
 * @param {number[]} value
 * @param {Parameter} parameter
 */
function formatValue(value, { scalar }) {
  return (scalar === "bool" ? value.map(Boolean) : value).join();
}

/**
 * Percent-encodes text for a URL, but leaves commas, colons and slashes readable.
 * @param {string} text
 */
function encode(text) {
  return encodeURIComponent(text).replace(/%2C|%3A|%2F/g, decodeURIComponent);
}

/**
 * Returns the error for a name in the URL that is neither an option nor an adjustable parameter, with a spelling
 * suggestion if a known name is similar.
 * @param {string} name
 * @param {Manifest} manifest
 */
function unknownNameError(name, manifest) {
  if (manifest.fixedParameters.includes(name)) {
    return parameterError(`${name} is compiled into this page, so the address cannot set it`, manifest);
  }
  const parameterNames = manifest.parameters.map((parameter) => parameter.name);
  const nearest = nearestName(name, [...OPTION_NAMES, ...parameterNames]);
  if (nearest && !parameterNames.includes(nearest)) {
    return new Error(`error: unexpected argument '${name}' found\n  tip: a similar argument exists: '${nearest}'`);
  }
  const suggestion = nearest ? `; did you mean \`${nearest}\`?` : "";
  return parameterError(`unknown parameter \`${name}\`${suggestion}`, manifest);
}

/**
 * Returns an error with `message` and a hint that lists the page's parameters, or its options if it has none.
 * @param {string} message
 * @param {Manifest} manifest
 */
function parameterError(message, { parameters }) {
  const defaults = parameters.map((parameter) => `${parameter.name}=${formatValue(parameter.value, parameter)}`);
  const hint = defaults.length
    ? `the parameters and their defaults are: ${defaults.join(" ")}`
    : `this page has no parameters, and its options are: ${OPTION_NAMES.join(", ")}`;
  return new Error(`error: ${message}\n  hint: ${hint}`);
}

/**
 * Parses #rgb, #rgba, #rrggbb or #rrggbbaa into components from 0 to 1. A missing alpha is taken from `current`.
 * @param {string} text
 * @param {number[]} current
 */
function parseHexColor(text, current) {
  const digits = text.length > 5 ? text.slice(1) : text.slice(1).replace(/./g, "$&$&");
  // Four decimal places are enough to distinguish all 256 byte values.
  const components = (digits.match(/../g) ?? []).map((byte) => Number((parseInt(byte, 16) / 255).toFixed(4)));
  return [...components, ...current.slice(components.length)];
}

/**
 * Parses a decimal number, or returns NaN. Unlike `Number`, it rejects empty and hexadecimal text.
 * @param {string} text
 */
function parseNumber(text) {
  return DECIMAL.test(text) ? Number(text) : NaN;
}

/**
 * Parses exactly `count` finite numbers with `separator` between them, or returns null.
 * @param {string} text
 * @param {string | RegExp} separator
 * @param {number} count
 */
function parseNumbers(text, separator, count) {
  const numbers = text.split(separator).map(parseNumber);
  return numbers.length === count && numbers.every(Number.isFinite) ? numbers : null;
}

/**
 * Parses a size such as 1280x720, or returns null.
 * @param {string} text
 */
function parseSize(text) {
  const size = parseNumbers(text, /[xX×]/, 2);
  return size?.every((side) => Number.isInteger(side) && side > 0) ? size : null;
}

/**
 * Parses a frame rate such as 30 or 30000/1001. Returns null if it is invalid or out of range.
 * @param {string} text
 */
function parseRate(text) {
  const [frames, seconds] = parseNumbers(text, "/", 2) ?? [parseNumber(text), 1];
  const rate = frames / seconds;
  return rate >= 1e-3 && rate <= 1e6 ? rate : null;
}

/**
 * Parses a time in seconds. Returns null if it is invalid or out of range.
 * @param {string} text
 */
function parseSeconds(text) {
  const seconds = parseNumber(text);
  return seconds >= 0 && seconds <= 1e9 ? seconds : null;
}

/**
 * Parses a date with an optional time of day, as UTC, into milliseconds since 1970. Returns null if it is invalid.
 * @param {string} text
 */
function parseDate(text) {
  const match = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::[\d.]+)?))?$/.exec(text);
  const date = match ? Date.parse(`${match[1]}T${match.at(2) ?? "00:00"}Z`) : NaN;
  return Number.isNaN(date) ? null : date;
}
