// Suggests the intended name for a mistyped one, with the same similarity measure as the command line.

const MIN_SIMILARITY = 0.75;

/**
 * Returns the candidate that is most like `typed`, or null if none is close.
 * @param {string} typed
 * @param {string[]} candidates
 */
export function nearestName(typed, candidates) {
  let nearest = null;
  let bestSimilarity = MIN_SIMILARITY;
  for (const candidate of candidates) {
    const similarity = jaroWinkler(typed.toLowerCase(), candidate.toLowerCase());
    if (similarity >= bestSimilarity) {
      nearest = candidate;
      bestSimilarity = similarity;
    }
  }
  return nearest;
}

/**
 * Returns the Jaro-Winkler similarity of two words, from 0 to 1.
 * @param {string} first
 * @param {string} second
 */
function jaroWinkler(first, second) {
  const reach = Math.max((Math.max(first.length, second.length) >> 1) - 1, 0);
  /** @type {number[]} */
  const matches = [];
  for (let index = 0; index < first.length; index++) {
    let match = second.indexOf(first[index], index - reach);
    while (matches.includes(match)) match = second.indexOf(first[index], match + 1);
    if (match >= 0 && match <= index + reach) matches.push(match);
  }
  const count = matches.length;
  if (count === 0) return 0;
  const inOrder = matches.toSorted((a, b) => a - b);
  const transpositions = matches.filter((match, index) => second[match] !== second[inOrder[index]]).length >> 1;
  const jaro = (count / first.length + count / second.length + (count - transpositions) / count) / 3;

  let prefix = 0;
  while (prefix < Math.min(4, first.length) && first[prefix] === second[prefix]) prefix++;
  return jaro > 0.7 ? jaro + 0.1 * prefix * (1 - jaro) : jaro;
}
