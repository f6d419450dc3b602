// Text search for the report and the review page. _search.py applies the same rules on the server.

import searchRules from "./search-rules.json" with { type: "json" };

const IGNORED_PATTERN = new RegExp(searchRules.ignored.pattern, "gu");
const SEPARATOR_PATTERN = new RegExp(searchRules.separator.pattern, "gu");
const SYLLABLE_PATTERN = new RegExp(searchRules.syllable.pattern, "gu");

/** Remove letter case and accents. @param {string} text */
function foldCharacters(text) {
  let result = text.normalize("NFKD").toLowerCase();
  for (const [letter, spelling] of Object.entries(searchRules.spellings)) result = result.replaceAll(letter, spelling);
  return result.replace(IGNORED_PATTERN, "");
}

/** Put exactly one space between words. @param {string} text */
function separateWords(text) {
  return text.replace(SYLLABLE_PATTERN, " $& ").replace(SEPARATOR_PATTERN, " ");
}

/** Return the words of `text` without case or accents, with a space before and after each. @param {string} text */
export function normalizeText(text) {
  return separateWords(foldCharacters(` ${text} `));
}

/**
 * @param {string} template a pattern of `searchRules.ranks`
 * @param {string} term
 */
function compileTerm(template, term) {
  return new RegExp(template.replace("{}", term.replaceAll("+", "\\+")).replaceAll("  ", " "), "u");
}

/** @template Item */
export class SearchIndex {
  /**
   * @param {Item[]} items
   * @param {(item: Item) => string[]} getFields returns the title, followed by any other searchable text
   */
  constructor(items, getFields) {
    this.documents = items.map((item) => {
      const [title, ...others] = getFields(item).map((field) => normalizeText(field ?? ""));
      return { item, title, text: title + others.join("") };
    });
  }

  /** Return the items that contain every word of `query`, by rank and then by title length. @param {string} query */
  findItems(query) {
    const words = foldCharacters(` ${query}`).split(SEPARATOR_PATTERN).filter(Boolean).map(separateWords);
    if (!words.length) return [];
    const rankTests = searchRules.ranks.map(({ field, terms, pattern }) => ({
      field: /** @type {"title" | "text"} */ (field),
      patterns: (terms === "phrase" ? [normalizeText(query)] : words).map((term) => compileTerm(pattern, term)),
    }));
    return this.documents
      .filter(({ text }) => words.every((word) => text.includes(word)))
      .map((entry) => {
        const rank = rankTests.findIndex(({ field, patterns }) =>
          patterns.every((pattern) => pattern.test(entry[field])),
        );
        return { item: entry.item, rank: rank < 0 ? rankTests.length : rank, length: [...entry.title].length };
      })
      .sort((left, right) => left.rank - right.rank || left.length - right.length)
      .map(({ item }) => item);
  }
}
