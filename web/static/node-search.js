// Finding nodes by a name or a path that may be misspelt.

import { SearchIndex, normalizeText } from "../../reporting/templates/search.js";
import { getNodes } from "./selectors.js";
import { createSelector } from "./store.js";

const CHARACTERS_PER_TYPO = 4;
const MAX_TYPO_COUNT = 2;

const getNodeIndex = createSelector(
  () => [getNodes()],
  () => new SearchIndex([...getNodes().values()], (node) => [node.path]),
);

/**
 * Return the nodes whose path has the words of `query`, an exact name first, or else those with similar words.
 * @param {string} query
 */
export function findNodes(query) {
  const phrase = normalizeText(query);
  const matches = getNodeIndex().findItems(query);
  /** @param {DisplayedNode} node */
  const isExact = (node) => Number(normalizeText(node.name) === phrase);
  if (matches.length || !phrase.trim()) return matches.sort((left, right) => isExact(right) - isExact(left));
  const words = phrase.trim().split(" ");
  return getNodeIndex()
    .documents.map(({ item, title }) => ({ item, typoCount: countTypos(words, title.trim().split(" ")) }))
    .filter(({ typoCount }) => typoCount < Infinity)
    .sort((left, right) => left.typoCount - right.typoCount || left.item.path.length - right.item.path.length)
    .map(({ item }) => item);
}

/**
 * Return the total edit distance of `words` to the closest `pathWords`, or Infinity if one has no close word.
 * @param {string[]} words
 * @param {string[]} pathWords
 */
function countTypos(words, pathWords) {
  let total = 0;
  for (const word of words) {
    const distance = Math.min(...pathWords.map((pathWord) => computeEditDistance(word, pathWord)));
    total += distance <= Math.min(word.length / CHARACTERS_PER_TYPO, MAX_TYPO_COUNT) ? distance : Infinity;
  }
  return total;
}

/**
 * Return the Damerau-Levenshtein distance (optimal string alignment).
 * @param {string} source
 * @param {string} target
 */
function computeEditDistance(source, target) {
  const table = [Array.from({ length: target.length + 1 }, (_, column) => column)];
  for (let row = 1; row <= source.length; row++) {
    table.push([row]);
    for (let column = 1; column <= target.length; column++) {
      const substitution = table[row - 1][column - 1] + Number(source[row - 1] !== target[column - 1]);
      const isSwap = row > 1 && source[row - 1] === target[column - 2] && source[row - 2] === target[column - 1];
      const transposition = isSwap ? table[row - 2][column - 2] + 1 : Infinity;
      table[row].push(Math.min(table[row - 1][column] + 1, table[row][column - 1] + 1, substitution, transposition));
    }
  }
  return table[source.length][target.length];
}
