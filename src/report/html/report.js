"use strict";
const all = (within, selector) => [...within.querySelectorAll(selector)];

function mark(activity, name, numbers) {
  const wanted = new Set(numbers.split(" "));
  for (const element of all(activity, "[data-e]")) {
    element.classList.toggle(name, wanted.has(element.dataset.e));
  }
}

// Lights the path of a row or a fault, or with `on` false, nothing.
function light(button, on) {
  const activity = button.closest(".activity");
  for (const other of all(activity, "[aria-pressed]")) {
    other.setAttribute("aria-pressed", on && other === button);
  }
  const numbers = on ? button.dataset.lit : "";
  activity.querySelector("figure").classList.toggle("lighting", numbers !== "");
  mark(activity, "lit", numbers);
  mark(activity, "here", "");
  mark(activity, "active", "");
  if (on) all(button.closest("tr, section"), "details").forEach((part) => (part.open = true));
}

// Shows the states and queues after a row. A drawing shows the instance of it that moved last.
function showBoard(run, row) {
  const [lines, active] = [all(run, ".board tbody tr"), new Map()];
  all(run, ".board td + td").forEach((cell) => (cell.textContent = ""));
  for (const earlier of all(run, "[data-news]")) {
    for (const news of JSON.parse(earlier.dataset.news)) {
      const [, states, queue] = lines[news.at].cells;
      queue.textContent = news.queue;
      if (!("states" in news)) continue;
      states.textContent = news.states;
      active.set(news.machine, news.active);
    }
    if (earlier === row) break;
  }
  mark(run.closest(".activity"), "active", [...active.values()].join(" "));
}

function goTo(row) {
  const [run, activity] = [row.closest(".run"), row.closest(".activity")];
  light(run.closest("section").querySelector("[data-lit]"), true);
  mark(activity, "here", row.dataset.here);
  showBoard(run, row);
  all(run, "[aria-current]").forEach((other) => other.removeAttribute("aria-current"));
  row.setAttribute("aria-current", "step");
  const [output, changes] = [run.querySelector("output"), row.lastElementChild.textContent];
  output.textContent = `Step ${row.firstElementChild.textContent}${changes && ": "}${changes}`;
  // A step that fires nothing is shown at the state that it stays in.
  const stay = JSON.parse(row.dataset.news ?? "[]").at(-1)?.active?.split(" ").at(-1);
  const figure = activity.querySelector("figure");
  const here = figure.querySelector(".here") ?? figure.querySelector(`[data-e="${stay}"]`);
  if (here) {
    const [inner, outer] = [here, figure].map((part) => part.getBoundingClientRect());
    figure.scrollBy(inner.left - outer.left - outer.width / 2, inner.top - outer.top - outer.height / 2);
  }
}

function step(run, by) {
  const rows = all(run, ".step");
  const at = rows.findIndex((row) => row.hasAttribute("aria-current"));
  const next = rows[Math.min(Math.max(at + by, 0), rows.length - 1)];
  if (next) goTo(next);
  next?.scrollIntoView({ block: "nearest" });
}

document.addEventListener("click", ({ target }) => {
  if (target.closest(".derivation")) return;
  const button = target.closest("button") ?? target.closest(".pick")?.querySelector("button");
  if (button?.dataset.show) {
    const fault = document.getElementById(button.dataset.show);
    fault.closest(".activity").open = true;
    light(fault, true);
    fault.closest(".activity").scrollIntoView();
    fault.focus();
  } else if (button?.dataset.step) {
    step(button.closest(".run"), Number(button.dataset.step));
  } else if (button) {
    light(button, button.getAttribute("aria-pressed") !== "true");
  } else if (target.closest(".step")) {
    goTo(target.closest(".step"));
  }
});

document.addEventListener("keydown", ({ key, target }) => {
  const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
  const run = target.closest(".finding")?.querySelector(".run");
  if (by && run) step(run, by);
});

// A system, or a set of use cases, opens where its first fault happens.
const ending = document.querySelector(".activity[open] .error :is(.run:has(.board) .step:last-child, .blamed)");
if (ending) goTo(ending);

// Paper cannot be clicked, so it gets every activity with a finding, and every run.
addEventListener("beforeprint", () => {
  for (const part of all(document, ".activity:has(.finding), .finding details")) part.open = true;
});
