// What the reports share. Users' text enters a page only as text nodes.

const byId = (id) => document.getElementById(id);
const number = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.filter(Boolean));
  return element;
}

const quiet = (text) => make("span", { className: "quiet" }, text);

/** Only an address on the web becomes a link. */
const linked = (address) =>
  /^https?:\/\//i.test(address)
    ? make("a", { href: address, target: "_blank", rel: "noopener noreferrer" }, address)
    : address;

/** A list of the facts that have a value. */
function facts(values) {
  const pairs = Object.entries(values).filter(([, value]) => value);
  return make("dl", {}, ...pairs.flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));
}
