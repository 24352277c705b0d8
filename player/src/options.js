// What follows the # in the page's address: options of `halfshade render`, and parameters by name.
/** @import { Parameter } from "./script.js" */

/** @typedef {ReturnType<typeof readOptions>} Options */

const OPTION_NAMES = ["size", "fps", "time", "date", "mouse"];

/**
 * What makes no sense is passed over.
 * @param {string} hash
 * @param {Parameter[]} parameters
 */
export function readOptions(hash, parameters) {
  const given = new URLSearchParams(hash.slice(1));
  const size = readNumbers(given.get("size"), "x", 2);
  const [fps] = readNumbers(given.get("fps"), ",", 1) ?? [0];
  const [frames, seconds] = readNumbers(given.get("fps"), "/", 2) ?? [fps, 1];
  const [time] = readNumbers(given.get("time"), ",", 1) ?? [-1];
  // A date has no time zone, so it is kept as if it were in UTC.
  const date = Date.parse(`${given.get("date") ?? ""}Z`);
  return {
    size: size?.every((side) => Number.isInteger(side) && side > 0) ? size : null,
    fps: frames > 0 && seconds > 0 ? frames / seconds : null,
    time: time >= 0 ? time : null,
    date: Number.isNaN(date) ? null : date,
    mouse: readNumbers(given.get("mouse"), ",", 2),
    values: parameters.map(({ name, value }) => {
      const text = OPTION_NAMES.includes(name) ? null : given.get(name);
      return (text === null ? null : readValue(text, value)) ?? [...value];
    }),
  };
}

/**
 * A value as `--set` takes it.
 * @param {string} text
 * @param {number[]} like
 */
export function readValue(text, like) {
  if (/^#([\da-f]{3,4}|[\da-f]{6}|[\da-f]{8})$/i.test(text)) {
    const digits = text.length > 5 ? text.slice(1) : text.slice(1).replace(/./g, "$&$&");
    const bytes = digits.match(/../g) ?? [];
    return like.map((old, index) => (index < bytes.length ? parseInt(bytes[index], 16) / 255 : old));
  }
  const numbers = text.replaceAll("true", "1").replaceAll("false", "0");
  const one = readNumbers(numbers, ",", 1);
  return one ? like.map(() => one[0]) : readNumbers(numbers, ",", like.length);
}

/**
 * @param {string | null} text
 * @param {string} separator
 * @param {number} count
 */
function readNumbers(text, separator, count) {
  const numbers = text?.split(separator).map((part) => (part.trim() ? Number(part) : NaN));
  return numbers?.length === count && numbers.every(Number.isFinite) ? numbers : null;
}

/**
 * `iDate` at some seconds after a date of the options, or else now.
 * @param {number | null} start
 * @param {number} seconds
 */
export function dateUniform(start, seconds) {
  const date = new Date(start === null ? Date.now() - 60000 * new Date().getTimezoneOffset() : start + 1000 * seconds);
  const sinceMidnight = date.getTime() - new Date(date).setUTCHours(0, 0, 0, 0);
  return [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate(), sinceMidnight / 1000];
}
