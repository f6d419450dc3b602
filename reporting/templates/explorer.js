// The search and the panel beside the map.

const data = JSON.parse(document.getElementById("data").text);
const [search, panel, statusLine, back, tip] = ["search", "panel", "status", "back", "tip"].map(byId);
const PAGE = 100;
let units, map, searchIndex;
let scrolled = 0; // how far down that list was
let listing; // shows what the reader had before choosing a unit

async function unpack(text) {
  const letters = atob(text);
  const bytes = new Uint8Array(letters.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = letters.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function named(id) {
  const badge = make("span", { className: "badge", style: `--colour: ${data.colours[id]}` }, id < 0 ? "–" : `${id}`);
  return make("span", { className: "named" }, badge, " ", make("bdi", {}, data.names[id]));
}

function item(key, value, ...children) {
  const button = make("button", { className: "item" }, ...children);
  button.dataset[key] = value;
  return button;
}

function present(status, ...children) {
  const hadFocus = panel.parentElement.contains(document.activeElement);
  statusLine.textContent = status;
  back.hidden = !map.chosen && !map.lit;
  back.textContent = map.chosen ? "Back" : "Clear";
  panel.replaceChildren(...children.filter(Boolean));
  panel.scrollTop = 0;
  if (hadFocus) panel.focus({ preventScroll: true });
  map.draw();
}

function showSubjects(keepView) {
  [map.lit, map.chosen, search.value, listing] = [null, null, "", () => showSubjects(true)];
  const ids = [...data.order, ...(map.subjects.some((circle) => circle.cluster < 0) ? [-1] : [])];
  present("Choose a subject, or a dot on the map", ...ids.map((id) => item("cluster", id, named(id))));
  if (!keepView) map.show();
}

function showList(found, status) {
  const page = (from) => {
    const some = found
      .slice(from, from + PAGE)
      .map((unit) =>
        item(
          "row",
          unit.row,
          make("bdi", {}, unit.title || unit.id),
          quiet(
            data.topics[unit.topic]
              ? `${data.names[unit.cluster]} › ${data.topics[unit.topic]}`
              : data.names[unit.cluster],
          ),
        ),
      );
    const more = make("button", { className: "item link" }, "Show more");
    more.onclick = () => {
      const next = page(from + PAGE);
      more.replaceWith(...next);
      items = [...panel.children];
      next[0].focus();
    };
    return from + PAGE < found.length ? [...some, more] : some;
  };
  let items = page(0);
  listing = () => {
    [map.lit, map.chosen] = [found, null];
    present(status, ...items);
  };
  listing();
}

function showGroup(key, id) {
  const found = units.filter((unit) => unit[key] === id).sort((a, b) => b.confidence - a.confidence);
  const circles = (key === "topic" ? map.topics : map.subjects).filter((circle) => circle[key] === id);
  search.value = "";
  const size = data.sizes[id] ?? found.length;
  const sampled = found.length < size ? `, of which the map has ${number(found.length)}` : "";
  showList(found, `${counted(size, "unit")} in ${key === "topic" ? data.topics[id] : data.names[id]}${sampled}`);
  if (circles.length) map.show(circles);
}

function showMatches() {
  if (!search.value.trim()) return showSubjects();
  searchIndex ??= new SearchIndex(units, (unit) => [unit.title, unit.description, unit.words, unit.course, unit.link, unit.id]);
  const found = searchIndex.findItems(search.value);
  showList(found, `${counted(found.length, "unit")} found${data.count < data.total ? " in the sample" : ""}`);
  map.show();
}

function showUnit(unit) {
  const known = facts({
    Subject: named(unit.cluster),
    Topic: data.topics[unit.topic],
    Confidence: unit.confidence !== null && percent(unit.confidence),
    [unit.cluster < 0 ? "Nearest" : "Second best"]: unit.second_cluster >= 0 && named(unit.second_cluster),
    "Placed by": unit.words,
    Note: unit.note,
    Course: unit.course,
    Link: linked(unit.link),
    Id: unit.id,
  });
  const text = [
    make("h3", { dir: "auto" }, unit.title || unit.id),
    make("p", { className: "quiet", dir: "auto" }, unit.description),
  ];
  if (!map.chosen) scrolled = panel.scrollTop;
  map.chosen = unit;
  present("Unit", make("article", {}, ...text, known));
}

function showTip(unit) {
  tip.hidden = !unit;
  tip.previousElementSibling.style.cursor = unit ? "pointer" : "";
  if (!unit) return;
  tip.replaceChildren(make("b", {}, unit.title || unit.id), named(unit.cluster));
  const [x, y] = map.at(unit);
  tip.style.left = `${clamp(x - tip.offsetWidth / 2, 4, map.width - tip.offsetWidth - 4)}px`;
  tip.style.top = `${y > tip.offsetHeight + 16 ? y - tip.offsetHeight - 12 : y + 16}px`;
}

function goBack() {
  const row = map.chosen?.row;
  if (!map.chosen) return showSubjects();
  listing();
  panel.scrollTop = scrolled;
  panel.querySelector(`[data-row="${row}"]`)?.focus({ preventScroll: true });
}

function press(button) {
  const { row, cluster, topic, zoom } = button.dataset;
  if (zoom) return map.zoom(+zoom);
  if (!(row ?? cluster ?? topic)) return;
  if (!panel.contains(button)) {
    showSubjects();
    listing = () => {
      showSubjects(true);
      button.focus(); // back to where the reader was
    };
    document.getElementById("map").scrollIntoView();
    panel.focus({ preventScroll: true });
  }
  if (!row) return showGroup(topic ? "topic" : "cluster", +(topic ?? cluster));
  const unit = units.find((each) => each.row === +row);
  if (!unit) return showList([], "That unit is not in the sample");
  showUnit(unit);
  if (!map.shows(unit)) map.show(map.subjects.filter((circle) => circle.cluster === unit.cluster));
  panel.scrollIntoView({ block: "nearest" });
}

Promise.all([unpack(data.units), unpack(data.points)]).then(([rows, points]) => {
  units = rows.map((values, number) => {
    const unit = { x: points[number][0], y: points[number][1] };
    data.fields.forEach((field, column) => (unit[field] = values[column]));
    return unit;
  });
  map = new UnitMap(document.querySelector("canvas"), units, data, showTip, (unit) => unit && showUnit(unit));
  search.oninput = showMatches;
  back.onclick = goBack;
  panel.addEventListener("keydown", (event) => event.key === "Escape" && goBack());
  addEventListener("click", ({ target }) => target.closest("button") && press(target.closest("button")));
  showMatches();
});
