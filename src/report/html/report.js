// The finding or the path that the arrow keys and the address belong to.
let chosen;
const title = document.title;
const figureOf = (item) => item.closest(".activity").querySelector("figure");
const parsed = (text) => JSON.parse(text ?? "[]");

// Says in the drawing who waits for what, with a line from each send that does not happen.
function showWaits(figure, waits) {
  all(figure, ".wait").forEach((own) => own.remove());
  mark(figure, "awaited", waits.map((wait) => wait.awaited).join(" "));
  mark(figure, "waits", waits.map((wait) => wait.at).join(" "));
  const add = (drawing, name, attributes) => {
    const element = document.createElementNS(drawing.namespaceURI, name);
    for (const pair of Object.entries({ class: "wait", ...attributes })) element.setAttribute(...pair);
    return name === "line" ? drawing.prepend(element) : drawing.appendChild(element);
  };
  const box = (node) => node.querySelector("rect, polygon, circle").getBBox();
  for (const { at, text, senders } of waits.filter((wait) => numbered(figure, wait.at))) {
    const [drawing, own] = [numbered(figure, at).ownerSVGElement, box(numbered(figure, at))];
    const [x, whole] = [own.x + own.width / 2, drawing.viewBox.baseVal];
    const isLeft = x < whole.x + whole.width / 2;
    add(drawing, "text", { x: x + (isLeft ? 8 : -8), y: own.y + own.height + 15, "text-anchor": isLeft ? "start" : "end" }).textContent = text;
    for (const from of senders.map((number) => numbered(drawing, number)).filter(Boolean).map(box)) {
      add(drawing, "line", { x1: from.x + from.width / 2, y1: from.y + from.height / 2, x2: x, y2: own.y + own.height / 2 });
    }
  }
}

// Shows the values, states and queues after a row. A drawing shows the instance of it that moved last.
function showState(run, row) {
  const [lines, active, values] = [all(run, ".board tbody tr"), new Map(), new Map(parsed(run.dataset.values))];
  all(run, ".board td + td").forEach((cell) => (cell.textContent = ""));
  for (const earlier of all(run, ".step")) {
    parsed(earlier.dataset.values).forEach((pair) => values.set(...pair));
    for (const news of parsed(earlier.dataset.news)) {
      const [, states, queue] = lines[news.at].cells;
      queue.textContent = news.queue;
      if (!("states" in news)) continue;
      states.textContent = news.states;
      active.set(news.machine, news.active);
    }
    if (earlier === row) break;
  }
  mark(figureOf(run), "active", [...active.values()].join(" "));
  const changed = new Map(parsed(row.dataset.values));
  const shown = ([name, text]) => Object.assign(document.createElement(changed.has(name) ? "mark" : "code"), { textContent: `${name} ${text}` });
  run.querySelector(".values").replaceChildren(...[...values].map(shown));
  run.querySelector("output").textContent = `Step ${row.firstElementChild.textContent}`;
}

// Lights a finding or a path, at a `row` of its run or else where it goes wrong. Gives what to look at.
function light(item, row) {
  const [figure, rows] = [figureOf(item), all(item, ".step")];
  const isFresh = !row;
  row ??= item.querySelector(".blamed") ?? rows.at(-1);
  for (const other of all(item.closest(".activity"), "[aria-current]")) other.removeAttribute("aria-current");
  item.setAttribute("aria-current", true);
  row?.setAttribute("aria-current", "step");
  for (const part of all(item, isFresh ? ".run, .derivation.fails" : ".run")) part.open = true;
  figure.dataset.tone = item.dataset.tone;
  figure.classList.toggle("lighting", Boolean(item.dataset.lit));
  for (const name of ["lit", "blame", "active"]) mark(figure, name, item.dataset[name]);
  mark(figure, "here", row?.dataset.here);
  showWaits(figure, row === rows.at(-1) ? parsed(item.dataset.waits) : []);
  if (row) showState(row.closest(".run"), row);
  // A step that fires nothing is shown at the state that it stays in.
  const stay = parsed(row?.dataset.news).at(-1)?.active?.split(" ").at(-1);
  const blamed = isFresh && numbered(figure, item.dataset.blame?.split(" ")[0]);
  return blamed || (figure.querySelector(".here") ?? numbered(figure, stay) ?? figure.querySelector(".lit"));
}

function choose(item, row, scrolls) {
  chosen = item;
  item.closest(".activity").open = true;
  const element = light(item, row);
  if (scrolls) (row ?? item).scrollIntoView({ block: row ? "nearest" : "start" });
  reveal(element);
  document.title = `${item.querySelector("a").textContent} · ${title}`;
  const address = `#${item.id}${row ? `/${all(item, ".step").indexOf(row) + 1}` : ""}`;
  if (address !== location.hash) history[row ? "replaceState" : "pushState"](null, "", address);
}

// An address is the id of a finding or a path, and may go on with "/" and a step.
function visit(address, scrolls = true) {
  const [id, number] = address.slice(1).split("/");
  const item = document.getElementById(id);
  if (item?.dataset.tone) choose(item, all(item, ".step")[number - 1], scrolls);
}

function step(item, by) {
  const rows = all(item, ".step");
  const at = rows.findIndex((row) => row.hasAttribute("aria-current"));
  choose(item, rows[Math.min(Math.max(at + by, 0), rows.length - 1)], true);
}

addEventListener("click", (event) => {
  const within = (selector) => event.target.closest(selector);
  if (event.ctrlKey || event.metaKey || within(".derivation")) return;
  const link = within("a[href^='#']") ?? within(".pick")?.querySelector("a");
  if (link) {
    event.preventDefault();
    visit(link.hash, !within(link.hash));
  } else if (within("[data-step]")) {
    step(within(".finding"), Number(within("[data-step]").dataset.step));
  } else if (within(".finding:not([aria-current]) .run:not([open]) > summary")) {
    event.preventDefault();
    choose(within(".finding"));
  } else if (within(".step")) {
    choose(within(".finding"), within(".step"));
  }
});

addEventListener("keydown", (event) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const item = event.target.closest(".activity")?.querySelector(".finding[aria-current]") ?? chosen;
  if (!by || event.altKey || event.ctrlKey || event.metaKey || !item?.querySelector(".step")) return;
  event.preventDefault();
  step(item, by);
});

// Long derivations have most of their lines in common, so the page has each line once.
function fill(derivation) {
  const numbers = derivation.dataset?.lines;
  if (!numbers || !derivation.open) return;
  const lines = derivation.closest(".activity").querySelector("template.lines").content.children;
  derivation.querySelector("ol").prepend(...numbers.split(" ").map((number) => lines[number].cloneNode(true)));
  delete derivation.dataset.lines;
}
addEventListener("toggle", (event) => fill(event.target), true);

// Each result opens on its first fault.
function start(activity, stay) {
  const first = activity.querySelector(".finding:not(.warning)");
  if (!first || !activity.open || activity.querySelector("[aria-current]")) return;
  reveal(light(first), stay || chosen);
  chosen ??= first;
}
history.scrollRestoration = "manual";
// The first figure ends where the window does, so that the verdict and the fault are seen together.
const opening = document.querySelector(".activity[open] .split");
const trim = () => opening?.style.setProperty("--top", `${Math.max(opening.getBoundingClientRect().top, 0)}px`);
addEventListener("scroll", trim);
trim();
for (const activity of all(document, ".activity")) {
  start(activity);
  activity.ontoggle = () => start(activity, true);
}
visit(location.hash);
addEventListener("hashchange", () => visit(location.hash));

// Paper cannot be clicked, so it gets every result with a finding, and every run.
addEventListener("beforeprint", () => {
  for (const part of all(document, ".activity:has(.finding), .finding details")) part.open = true;
  for (const activity of all(document, ".activity")) start(activity, true);
  all(document, ".derivation[open]").forEach(fill);
});
