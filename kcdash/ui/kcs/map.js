// The map of KCs: a region for each, whole names that never overlap, and topics when zoomed out.
// Names and questions only ever become text nodes, never markup.

const SVG = "http://www.w3.org/2000/svg";
const MARGIN = 34, TOOLS = 18, LINE = 1.18, DOT = 3, SIDES = 14, FURTHEST_OUT = 0.8, CLOSEST_IN = 12;
const KC_TYPE = { size: 12.5, weight: 500, width: 150 }, TOPIC_TYPE = { size: 17, weight: 700, width: 210 };
const NEAR = 80, FAR = 150; // how far a name may stand from its group: at first, and for the few that are left
const ENOUGH_NAMED = 0.75; // the share of the KCs in view that must have room for a name, or topics are shown
const pen = document.createElement("canvas").getContext("2d");

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(SVG, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  parent.appendChild(node);
  return node;
}

// Each dot's Voronoi cell, cut to a radius. A corner is [x, y, the dot across the side that starts there].
function cells(places, radius) {
  const buckets = new Map(), key = (x, y) => `${Math.floor(x / radius / 2)} ${Math.floor(y / radius / 2)}`;
  places.forEach(([x, y], dot) => buckets.set(key(x, y), [...(buckets.get(key(x, y)) ?? []), dot]));
  return places.map(([x, y], dot) => {
    let corners = Array.from({ length: SIDES }, (_, side) => {
      const angle = (2 * Math.PI * side) / SIDES;
      return [x + radius * Math.cos(angle), y + radius * Math.sin(angle), -1];
    });
    for (const dx of [-2, 0, 2]) for (const dy of [-2, 0, 2]) {
      for (const other of buckets.get(key(x + dx * radius, y + dy * radius)) ?? []) {
        const [ox, oy] = places[other];
        const beyond = ([px, py]) => (px - (x + ox) / 2) * (ox - x) + (py - (y + oy) / 2) * (oy - y);
        if (other === dot || corners.every((corner) => beyond(corner) <= 0)) continue;
        corners = corners.flatMap((from, at) => {
          const to = corners[(at + 1) % corners.length], a = beyond(from), b = beyond(to), t = a / (a - b);
          const crossing = [from[0] + t * (to[0] - from[0]), from[1] + t * (to[1] - from[1])];
          if (a <= 0) return b <= 0 ? [from] : [from, [...crossing, other]];
          return b <= 0 ? [[...crossing, from[2]]] : [];
        });
      }
    }
    return corners;
  });
}

function wrapped(name, type, font) {
  pen.font = `${type.weight} ${type.size}px ${font}`;
  const measure = (text) => pen.measureText(text).width, whole = measure(name);
  const limit = whole / Math.ceil(whole / type.width) + 2 * type.size, lines = [""];
  for (const word of name.match(/[\u3000-\u9fff]|[^\s\u3000-\u9fff_]+[\s_]*|[\s_]+/g) ?? []) {
    if (lines.at(-1) && measure((lines.at(-1) + word).trim()) > limit) lines.push("");
    lines[lines.length - 1] += word;
  }
  const trimmed = lines.map((line) => line.trim());
  return { lines: trimmed, width: Math.max(...trimmed.map(measure)) + 6, height: lines.length * type.size * LINE + 3 };
}

// The member in the middle of a group's fullest neighbourhood.
function heart(points) {
  const sample = points.filter((_, at) => at % Math.ceil(points.length / 40) === 0);
  const cost = ([x, y]) => sample.reduce((sum, [ox, oy]) => sum + Math.min(Math.hypot(ox - x, oy - y), 70), 0);
  return sample.map((point) => [cost(point), point]).sort((a, b) => a[0] - b[0])[0][1];
}

// Place names, the largest group first: each as near its heart as it can be, off other names and off dots.
function place(groups, type, { width, height, font, dots }, taken, { overDots = false, furthest = NEAR } = {}) {
  const across = Math.ceil(width / 4) + 1, down = Math.ceil(height / 4) + 1, sums = new Uint16Array(across * down);
  for (const [x, y] of dots) sums[Math.floor(y / 4) * across + Math.floor(x / 4)]++;
  for (let at = 0; at < sums.length; at++) {
    const left = at % across ? 1 : 0, up = at >= across ? 1 : 0;
    sums[at] += (left && sums[at - 1]) + (up && sums[at - across]) - (left && up && sums[at - across - 1]);
  }
  const upTo = (x, y) => sums[Math.min(Math.floor(y / 4), down - 1) * across + Math.min(Math.floor(x / 4), across - 1)] ?? 0;
  const placed = [];
  for (const group of groups) {
    const text = wrapped(group.name, type, font), [hx, hy] = heart(group.points);
    let best = null;
    for (let step = 0; 4.4 * Math.sqrt(step) < furthest; step++) {
      const reach = 4.4 * Math.sqrt(step), x = hx + 1.7 * reach * Math.cos(step * 2.4), y = hy + reach * Math.sin(step * 2.4);
      if (best && reach > best.cost) break;
      const box = { left: x - text.width / 2, right: x + text.width / 2, top: y - text.height / 2, bottom: y + text.height / 2 };
      if (box.left < 0 || box.top < 0 || box.right > width || box.bottom > height) continue;
      const [x0, y0] = [Math.max(box.left - 4, 0), Math.max(box.top - 4, 0)];
      const covered = upTo(box.right + 2, box.bottom + 2) - upTo(x0, box.bottom + 2) - upTo(box.right + 2, y0) + upTo(x0, y0);
      const cost = reach + (overDots ? 0 : 400 * Math.min(covered, 1) + covered);
      if (best && cost >= best.cost) continue;
      if (taken.some((o) => o.left < box.right && box.left < o.right && o.top < box.bottom && box.top < o.bottom)) continue;
      best = { ...box, x, y, cost };
    }
    if (best && best.cost < 400) {
      taken.push(best);
      placed.push({ ...best, group, type, lines: text.lines });
    }
  }
  return placed;
}

function inside([x, y], outline) {
  return outline.reduce((odd, [ax, ay], at) => {
    const [bx, by] = outline[(at + 1) % outline.length];
    return odd !== (ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay));
  }, false);
}

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}

export default function ({ data, parentElement, setTriggerValue }) {
  const frame = parentElement.querySelector(".map"), tip = frame.querySelector(".tip"), svg = frame.querySelector("svg");
  const state = (frame.state ??= { zoom: 1, x: 0, y: 0, lasso: false });
  const style = getComputedStyle(frame), font = style.fontFamily;
  const isDark = style.color.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + Number(part), 0) > 380;
  const kcs = new Map(data.kcs.map((kc) => [kc.id, kc]));
  let shown = [];

  function draw(target, { dark, isFigure }) {
    const width = frame.clientWidth, height = frame.clientHeight, paper = dark ? "#14181D" : "#FFFFFF";
    if (!width) return;
    const base = data.x.map((x, dot) => [MARGIN * 2 + x * (width - 4 * MARGIN), TOOLS + MARGIN + (1 - data.y[dot]) * (height - TOOLS - 2 * MARGIN)]);
    const layout = `${data.layout} ${width}`, radius = Math.min(Math.max(0.62 * Math.sqrt((width * height) / base.length), 9), 30);
    if (state.layout !== layout) Object.assign(state, { layout, cells: cells(base, radius) });
    const places = base.map(([x, y]) => [state.x + state.zoom * x, state.y + state.zoom * y]);
    const inView = ([x, y]) => x >= 0 && y >= 0 && x < width && y < height;
    const open = isFigure ? null : data.open, chosen = new Set(isFigure ? [] : data.chosen);
    const colour = (group, ink) => (group ? group[dark ? "dark" : "light"][ink] : "#8A8F98");
    target.replaceChildren();
    for (const [name, value] of Object.entries({ viewBox: `0 0 ${width} ${height}`, width, height, "font-family": font }))
      target.setAttribute(name, value);
    if (isFigure) add(target, "rect", { width, height, fill: paper });

    const land = add(target, "g", { transform: `translate(${state.x} ${state.y}) scale(${state.zoom})`, "stroke-linejoin": "round" });
    const areas = new Map(), borders = new Map(), point = ([x, y]) => `${x.toFixed(1)} ${y.toFixed(1)}`;
    state.cells.forEach((corners, dot) => {
      const kc = data.kc[dot];
      areas.set(kc, `${areas.get(kc) ?? ""}${corners.length ? `M${corners.map(point).join("L")}Z` : ""}`);
      corners.forEach((from, at) => {
        if (data.kc[from[2]] !== kc) borders.set(kc, `${borders.get(kc) ?? ""}M${point(from)}L${point(corners[(at + 1) % corners.length])}`);
      });
    });
    const line = { fill: "none", "stroke-linecap": "round" };
    for (const [kc, d] of areas) if (kcs.has(kc)) add(land, "path", { d, fill: colour(kcs.get(kc), 0), "data-region": kc });
    add(land, "path", { d: [...borders.values()].join(""), stroke: paper, "stroke-width": 2 / state.zoom, ...line });
    if (kcs.has(open)) add(land, "path", { d: borders.get(open) ?? "", stroke: colour(kcs.get(open), 2), "stroke-width": 2.2 / state.zoom, ...line });

    const size = Math.min(DOT, radius / 5) * Math.min(state.zoom ** 0.4, 1.6);
    places.forEach(([cx, cy], dot) => {
      if (!inView([cx, cy])) return;
      const isDim = data.found && !data.found[dot], fill = data.colours?.[dot] ?? colour(kcs.get(data.kc[dot]), 1);
      const ring = chosen.has(data.rows[dot]) ? { stroke: style.color, "stroke-width": 2 } : {};
      add(target, "circle", { cx, cy, r: size * (data.found?.[dot] ? 1.7 : data.colours ? 1.35 : 1), fill, opacity: isDim ? 0.15 : 1, ...ring });
    });

    const gather = (groups, groupOf) => {
      const found = new Map(groups.map((group) => [group.id, { ...group, points: [] }]));
      places.forEach((at, dot) => inView(at) && found.get(groupOf(dot))?.points.push(at));
      return [...found.values()].filter((group) => group.points.length).sort((a, b) => b.points.length - a.points.length);
    };
    const named = gather(data.kcs, (dot) => data.kc[dot]), topics = gather(data.topics, (dot) => kcs.get(data.kc[dot])?.topic);
    const stage = { width, height, font, dots: places.filter(inView) };
    const corners = [...frame.querySelectorAll(".tools, .legend")].filter((node) => node.offsetWidth && !(isFigure && node.matches(".tools")));
    const reserved = () => corners.map((n) => ({ left: n.offsetLeft, top: n.offsetTop, right: n.offsetLeft + n.offsetWidth, bottom: n.offsetTop + n.offsetHeight }));
    let taken = reserved(), labels = state.zoom < 1 && topics.length ? [] : place(named, KC_TYPE, stage, taken);
    const unnamed = () => named.filter((group) => !labels.some((label) => label.group === group));
    if (labels.length >= ENOUGH_NAMED * named.length) labels.push(...place(unnamed(), KC_TYPE, stage, taken, { furthest: FAR }));
    else if (topics.length > 1) {
      labels = place(topics, TOPIC_TYPE, stage, (taken = reserved()), { overDots: true });
      if (state.zoom > 1) labels.push(...place(named, KC_TYPE, stage, taken));
    }
    labels.push(...place(unnamed().filter((group) => group.id === open), KC_TYPE, stage, taken, { overDots: true, furthest: FAR }));
    const leaders = add(target, "g", { opacity: 0.55 }); // under every name
    for (const { group, type, lines, x, y, left, right, top, bottom } of labels) {
      const edge = ([px, py]) => [Math.min(Math.max(px, left), right), Math.min(Math.max(py, top), bottom)];
      const gap = (at) => Math.hypot(at[0] - edge(at)[0], at[1] - edge(at)[1]);
      const nearest = group.points.reduce((a, b) => (gap(a) <= gap(b) ? a : b)), fill = colour(group, 2);
      if (type === KC_TYPE && gap(nearest) > 9) add(leaders, "path", { d: `M${point(nearest)}L${point(edge(nearest))}`, stroke: fill });
      const text = add(target, "text", {
        fill, stroke: paper, "stroke-width": 3, "stroke-linejoin": "round", "paint-order": "stroke", "text-anchor": "middle",
        "font-size": type.size, "font-weight": type.weight, [type === KC_TYPE ? "data-kc" : "data-topic"]: group.id,
        "text-decoration": type === KC_TYPE && group.id === open ? "underline" : "none",
      });
      lines.forEach((words, row) => add(text, "tspan", { x, y: y + type.size * (0.34 + LINE * (row - (lines.length - 1) / 2)) }, words));
    }
    if (isFigure && data.legend) {
      const [box] = reserved();
      data.legend.forEach(([words, fill], at) => {
        add(target, "circle", { cx: box.left + 10 + 78 * at, cy: box.top + 12, r: 5, fill });
        add(target, "text", { x: box.left + 19 + 78 * at, y: box.top + 16, "font-size": 12 }, words);
      });
    }
    if (!isFigure) shown = places;
  }

  const redraw = () => draw(svg, { dark: isDark });
  const pointer = (event) => [event.clientX - frame.getBoundingClientRect().left, event.clientY - frame.getBoundingClientRect().top];
  function zoomBy(factor, [x, y] = [frame.clientWidth / 2, frame.clientHeight / 2]) {
    const zoom = Math.min(Math.max(state.zoom * factor, FURTHEST_OUT), CLOSEST_IN);
    const next = (state.zoom - 1) * (zoom - 1) < 0 ? 1 : zoom, ratio = next / state.zoom; // it stops at the whole map
    const centred = (length) => ((1 - next) * length) / 2;
    Object.assign(state, next <= 1 ? { x: centred(frame.clientWidth), y: centred(frame.clientHeight) }
      : { x: x - ratio * (x - state.x), y: y - ratio * (y - state.y) }, { zoom: next });
    redraw();
  }
  function dotAt([x, y], within) {
    const distances = shown.map(([px, py]) => Math.hypot(px - x, py - y)), least = Math.min(...distances);
    return least <= within ? distances.indexOf(least) : -1;
  }

  let drag = null;
  svg.onpointerdown = (event) => {
    const { kc, topic, region } = event.target.closest("[data-kc], [data-topic], [data-region]")?.dataset ?? {};
    drag = { path: [pointer(event)], from: [state.x, state.y], kc, topic, region, isLasso: state.lasso || event.shiftKey };
    svg.setPointerCapture(event.pointerId);
  };
  svg.onpointermove = (event) => {
    const [x, y] = pointer(event), dot = drag ? -1 : dotAt([x, y], 12);
    tip.hidden = dot < 0;
    if (dot >= 0) {
      tip.children[0].textContent = data.questions[dot];
      tip.children[1].textContent = [kcs.get(data.kc[dot])?.name ?? "No KC", data.notes[dot]].filter(Boolean).join(" · ");
      tip.style.left = `${Math.max(Math.min(x + 14, frame.clientWidth - tip.offsetWidth), 0)}px`;
      tip.style.top = `${y + 14 + tip.offsetHeight > frame.clientHeight ? y - 10 - tip.offsetHeight : y + 14}px`;
    }
    if (!drag || (drag.path.length === 1 && Math.hypot(x - drag.path[0][0], y - drag.path[0][1]) < 5)) return;
    drag.path.push([x, y]);
    if (drag.isLasso) {
      drag.outline ??= add(svg, "polygon", { fill: "#2F86C533", stroke: "#2F86C5", "stroke-dasharray": "4 3" });
      drag.outline.setAttribute("points", drag.path.join(" "));
    } else if (state.zoom > 1) {
      Object.assign(state, { x: drag.from[0] + x - drag.path[0][0], y: drag.from[1] + y - drag.path[0][1] });
      cancelAnimationFrame(state.frame);
      state.frame = requestAnimationFrame(redraw);
    }
  };
  svg.onpointerup = () => {
    if (!drag) return;
    const { path, kc, topic, region, isLasso } = drag, dot = dotAt(path[0], 8);
    drag = null;
    const choose = (name, value) => {
      setTriggerValue(name, value);
      frame.scrollIntoView({ block: "nearest", behavior: "smooth" }); // with the start of its panel below
    };
    const clicked = Number(kc ?? data.kc[dot] ?? region);
    if (path.length > 1 && isLasso) choose("lassoed", data.rows.filter((_, at) => inside(shown[at], path)));
    else if (path.length === 1 && topic !== undefined) zoomBy(state.zoom < 1 ? 2 : 2.2, path[0]);
    else if (path.length === 1 && kcs.has(clicked)) choose("opened", clicked);
    redraw();
  };
  svg.onpointerleave = () => (tip.hidden = true);
  svg.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return; // a plain wheel scrolls the page; a pinch comes with ctrlKey
    event.preventDefault();
    zoomBy(Math.exp(-Math.max(Math.min(event.deltaY, 30), -30) / 100), pointer(event));
  };

  function figure() {
    const copy = document.createElementNS(SVG, "svg");
    draw(copy, { dark: false, isFigure: true });
    return new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
  }
  const tools = {
    in: () => zoomBy(1.6),
    out: () => zoomBy(1 / 1.6),
    lasso: (button) => button.setAttribute("aria-pressed", (state.lasso = !state.lasso)),
    svg: () => download("KC map.svg", figure()),
    async png() {
      const image = Object.assign(new Image(), { src: URL.createObjectURL(figure()) });
      await image.decode();
      const canvas = Object.assign(document.createElement("canvas"), { width: 3 * image.width, height: 3 * image.height });
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      canvas.toBlob((blob) => download("KC map.png", blob));
    },
  };
  for (const button of frame.querySelectorAll("button")) button.onclick = () => tools[button.name](button);
  frame.querySelector(".legend").replaceChildren(...(data.legend ?? []).map(([words, fill]) => {
    const entry = Object.assign(document.createElement("span"), { textContent: words });
    entry.style.setProperty("--dot", fill);
    return entry;
  }));
  state.watcher?.disconnect();
  state.watcher = new ResizeObserver(redraw); // which also draws it for the first time
  state.watcher.observe(frame);
  document.fonts.ready.then(redraw);
  return () => state.watcher.disconnect();
}
