// The map's canvas. It draws units as dots within circles, and moves by mouse, touch and keyboard.

const FEW = 24; // subjects
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The text broken at the space nearest to its middle, or to the end of a full line. */
function halves(text) {
  const off = (space) => Math.abs(space.index - Math.min(text.length / 2, 20));
  const [space] = [...text.matchAll(/ /g)].sort((a, b) => off(a) - off(b));
  return space ? [text.slice(0, space.index), text.slice(space.index + 1)] : [text];
}

class UnitMap {
  lit = null; // the units that stand out; null is all
  chosen = null;
  #view;
  #whole;
  #pointers = new Map();
  #travel = 0;
  #frame = 0;

  constructor(canvas, units, data, onHover, onChoose) {
    Object.assign(this, { canvas, units, data, onHover, onChoose, pen: canvas.getContext("2d") });
    const circles = data.circles.map(([cluster, topic, x, y, r]) => ({ cluster, topic, x, y, r }));
    // The layout is wide, so it is turned on its side for a phone.
    if (canvas.clientHeight > canvas.clientWidth)
      for (const thing of [...circles, ...units]) [thing.x, thing.y] = [thing.y, thing.x];
    circles.sort((a, b) => b.r - a.r);
    this.subjects = circles.filter((circle) => circle.topic === null);
    this.topics = circles.filter((circle) => circle.topic !== null && circle.topic >= 0);
    this.font = getComputedStyle(canvas).fontFamily;
    this.#resize();
    new ResizeObserver(() => this.#resize()).observe(canvas);
    this.#listen();
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (width === this.width && height === this.height) return;
    Object.assign(this, { width, height });
    Object.assign(this.canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    const zoomed = this.#view?.scale > this.#whole?.scale;
    this.#whole = this.#around(this.subjects);
    if (zoomed) this.draw();
    else this.show();
  }

  /** Whether a unit is in view. */
  shows(unit) {
    const [x, y] = this.at(unit);
    return x >= 0 && x <= this.width && y >= 0 && y <= this.height;
  }

  #around(circles) {
    const [[left, right], [top, bottom]] = ["x", "y"].map((axis) => [
      Math.min(...circles.map((circle) => circle[axis] - circle.r)),
      Math.max(...circles.map((circle) => circle[axis] + circle.r)),
    ]);
    const scale = Math.min((this.width - 24) / (right - left), (this.height - 56) / (bottom - top), 60);
    return { x: (left + right) / 2, y: (top + bottom) / 2 - 10 / scale, scale };
  }

  show(circles = this.subjects) {
    this.#view = this.#around(circles);
    this.draw();
  }

  zoom(factor, x = this.width / 2, y = this.height / 2) {
    const before = this.#view.scale;
    const scale = (this.#view.scale = clamp(before * factor, this.#whole.scale, 180));
    if (scale === this.#whole.scale) this.show();
    else this.#pan((x - this.width / 2) * (1 - scale / before), (y - this.height / 2) * (1 - scale / before));
  }

  #pan(x, y) {
    const [view, whole] = [this.#view, this.#whole];
    const [across, down] = [this.width, this.height].map((length) => length / 2 / whole.scale);
    view.x = clamp(view.x - x / view.scale, whole.x - across, whole.x + across);
    view.y = clamp(view.y - y / view.scale, whole.y - down, whole.y + down);
    this.draw();
  }

  /** Where a unit or a circle's centre is on the canvas. */
  at({ x, y }) {
    const view = this.#view;
    return [(x - view.x) * view.scale + this.width / 2, (y - view.y) * view.scale + this.height / 2];
  }

  #nearest(event) {
    let [found, least] = [null, Math.max(12, this.#view.scale / 2)];
    for (const unit of this.lit ?? this.units) {
      const [x, y] = this.at(unit);
      const distance = Math.hypot(x - event.offsetX, y - event.offsetY);
      if (distance < least) [found, least] = [unit, distance];
    }
    return found;
  }

  #listen() {
    const on = (type, listener) => this.canvas.addEventListener(type, listener, { passive: false });
    on("pointerdown", (event) => {
      this.canvas.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, [event.offsetX, event.offsetY]);
      this.#travel = 0;
    });
    on("pointermove", (event) => {
      if (!this.#pointers.has(event.pointerId)) return this.onHover(this.#nearest(event));
      const [[x, y], now] = [this.#pointers.get(event.pointerId), [event.offsetX, event.offsetY]];
      const other = [...this.#pointers].find(([id]) => id !== event.pointerId)?.[1];
      const span = ([a, b]) => Math.hypot(a - other[0], b - other[1]) || 1;
      this.#pointers.set(event.pointerId, now);
      this.#travel += Math.hypot(now[0] - x, now[1] - y);
      if (other) this.zoom(span(now) / span([x, y]), ...other);
      else this.#pan(now[0] - x, now[1] - y);
    });
    for (const type of ["pointerup", "pointercancel"]) on(type, (event) => this.#pointers.delete(event.pointerId));
    on("pointerleave", () => this.onHover(null));
    on("click", (event) => this.#travel < 6 && this.onChoose(this.#nearest(event)));
    on("dblclick", (event) => this.zoom(2, event.offsetX, event.offsetY));
    on("wheel", (event) => {
      // Until the map is clicked, the wheel scrolls the page past it. A trackpad's pinch comes with Ctrl.
      if (!event.ctrlKey && document.activeElement !== this.canvas) return;
      event.preventDefault();
      this.zoom(Math.exp(clamp(-event.deltaY, -40, 40) / 120), event.offsetX, event.offsetY);
    });
    on("keydown", (event) => {
      const step = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] }[event.key];
      const factor = { "+": 1.6, "=": 1.6, "-": 1 / 1.6, 0: 0 }[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey || (!step && factor === undefined)) return;
      event.preventDefault();
      if (step) this.#pan(...step);
      else this.zoom(factor);
    });
  }

  draw() {
    this.onHover(null);
    // A finger scrolls the page until the map is zoomed in.
    this.canvas.style.touchAction = this.#view.scale > this.#whole.scale ? "none" : "pan-y";
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#paint());
  }

  #paint() {
    const { pen, width, height } = this;
    const { scale } = this.#view;
    const colour = (thing) => this.data.colours[thing.cluster];
    const visible = (thing) => {
      const [[x, y], reach] = [this.at(thing), (thing.r ?? 1) * scale];
      return x > -reach && x < width + reach && y > -reach && y < height + reach;
    };
    pen.setTransform(this.canvas.width / width, 0, 0, this.canvas.height / height, 0, 0);
    pen.clearRect(0, 0, width, height);
    const subjects = this.subjects.filter(visible);
    for (const circle of subjects) this.#dot(circle, circle.r * scale, `${colour(circle)}10`, `${colour(circle)}50`, 1);

    const size = clamp(0.39 * scale, 0.7, 8);
    const units = (this.lit ?? this.units).filter(visible);
    if (this.lit) for (const unit of this.units.filter(visible)) this.#dot(unit, size, `${colour(unit)}26`);
    const radius = this.lit?.length < this.units.length / 20 ? Math.max(size, 3) : size;
    for (const unit of units) {
      if (unit.confidence >= this.data.unsure) this.#dot(unit, radius, colour(unit));
      else this.#dot(unit, radius * 0.83, "#fff", colour(unit), radius * 0.3);
    }

    if (scale > 90) for (const unit of units) this.#title(unit, 0.9 * scale);
    this.taken = [];
    const central = (circle) =>
      visible({ ...circle, r: 0 }) || Math.hypot(circle.x - this.#view.x, circle.y - this.#view.y) < circle.r;
    // Where all can be named, the small circles go first, as they have the fewest places for a label.
    const turns = width > 500 && subjects.length <= FEW ? [...subjects].reverse() : subjects;
    for (const circle of turns.filter(central)) this.#nameSubject(circle);
    const zoomed = scale > 1.5 * this.#whole.scale;
    for (const circle of this.topics.filter((circle) => circle.r * scale > (zoomed ? 20 : 60) && central(circle))) {
      const [x, y] = this.at(circle);
      const r = circle.r * scale;
      const top = clamp(y + (r < 160 ? 0 : 20 - r), 0, height - 60);
      const look = { size: 12, border: "#d5d1c8", room: 2 * r, disc: [x, y, r] };
      // Its subject's name may have taken the first place.
      [0, 30, 60].some((lower) => this.#label(this.data.topics[circle.topic], x, top + lower, look));
    }
    if (this.chosen) {
      this.#dot(this.chosen, radius + 5, "#fff", "#22262b", 2.5);
      this.#dot(this.chosen, Math.max(radius, 3), colour(this.chosen));
    }
  }

  #dot(thing, radius, fill, stroke, lineWidth) {
    this.pen.beginPath();
    this.pen.arc(...this.at(thing), radius, 0, 2 * Math.PI);
    this.#ink(fill, stroke, lineWidth);
  }

  #ink(fill, stroke, lineWidth) {
    this.pen.fillStyle = fill;
    this.pen.fill();
    if (stroke) Object.assign(this.pen, { strokeStyle: stroke, lineWidth }).stroke();
  }

  /** A unit's title under its dot, on two lines that end before the next dot's begin. */
  #title(unit, room) {
    const { pen } = this;
    const [x, y] = this.at(unit);
    Object.assign(pen, { font: `11px ${this.font}`, textAlign: "center", textBaseline: "top", fillStyle: "#22262b" });
    const fitting = (text) => {
      const letters = [...text.slice(0, 60)];
      while (letters.length && pen.measureText(`${letters.join("")}…`).width > room) letters.pop();
      return letters.join("");
    };
    let first = fitting(unit.title);
    if (first !== unit.title) first = first.replace(/ \S*$/, "");
    const rest = unit.title.slice(first.length).trim();
    pen.fillText(first, x, y + 11);
    pen.fillText(fitting(rest) === rest ? rest : `${fitting(rest)}…`, x, y + 24);
  }

  /** Its name on the rim or, where there is no room for that, its number. */
  #nameSubject(circle) {
    const [[x, y], r] = [this.at(circle), circle.r * this.#view.scale];
    const [name, border] = [this.data.names[circle.cluster], this.data.colours[circle.cluster]];
    const size = this.width < 500 || this.subjects.length > FEW ? 11 : 13;
    const room = Math.max(2.2 * r, 7 * size);
    const sides = r > 14 || this.subjects.length <= FEW ? [-1, 0, 1] : [];
    if (sides.some((side) => this.#label(name, x, y + side * (r - 7), { size, border, room, side }))) return;
    if (circle.cluster >= 0) this.#label(`${circle.cluster}`, x, y, { size: 10, border });
  }

  /**
   * Write a label above (`side` -1), on or below a point, on two lines if it is wider than its `room`.
   * One that would cover another is left out. Tell whether it was written.
   */
  #label(text, x, y, { size, border, room = 130, side = 0, disc = null }) {
    const { pen } = this;
    Object.assign(pen, {
      font: `${border ? 600 : 400} ${size}px ${this.font}`,
      textAlign: "center",
      textBaseline: "middle",
    });
    const lines = (pen.measureText(text).width > room ? halves(text) : [text]).map((line) =>
      line.replace(/^(.{25}).{2,}$/su, "$1…"),
    );
    const [w, h] = [
      Math.max(...lines.map((line) => pen.measureText(line).width)) + size,
      lines.length * (size + 1) + 7,
    ];
    [x, y] = [
      clamp(x, w / 2 + 2, this.width - w / 2 - 2),
      clamp(y + (side * h) / 2, h / 2 + 2, this.height - h / 2 - 2),
    ];
    if (disc && Math.hypot(x - disc[0], y - disc[1]) > disc[2]) return false;
    if (this.taken.some(([a, b, c, d]) => Math.abs(x - a) < (w + c) / 2 + 1 && Math.abs(y - b) < (h + d) / 2 + 1))
      return false;
    this.taken.push([x, y, w, h]);
    pen.beginPath();
    pen.roundRect(x - w / 2, y - h / 2, w, h, 7);
    this.#ink("#fffffff0", border, 1);
    pen.fillStyle = "#22262b";
    lines.forEach((line, number) => pen.fillText(line, x, y + 0.5 + (number - (lines.length - 1) / 2) * (size + 1)));
    return true;
  }
}
