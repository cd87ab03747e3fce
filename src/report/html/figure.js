"use strict";
const all = (within, selector) => [...within.querySelectorAll(selector)];
const numbered = (figure, number) => figure.querySelector(`[data-e="${number}"]`);

// Gives the class `name` to the elements with these numbers, and to no others.
function mark(figure, name, numbers = "") {
  const wanted = new Set(numbers.split(" "));
  for (const element of all(figure, "[data-e]")) {
    element.classList.toggle(name, wanted.has(element.dataset.e));
  }
}

// Pans to `element`. Unless the page must `stay`, it scrolls too, as little as will do.
function reveal(element, stay) {
  if (!element) return;
  const view = element.closest(".view");
  const [inner, outer] = [element, view].map((part) => part.getBoundingClientRect());
  const [top, bottom] = outer.top < innerHeight - 100 && outer.bottom > 100
    ? [Math.max(outer.top, 0), Math.min(outer.bottom, innerHeight)]
    : [outer.top, outer.bottom];
  const off = (from, to, low, high) =>
    from > low + 40 && to < high - 40 ? 0 : Math.min((from + to - low - high) / 2, from - low);
  view.scrollBy(off(inner.left, inner.right, outer.left, outer.right), off(inner.top, inner.bottom, top, bottom));
  const now = element.getBoundingClientRect();
  if (stay || now.height > innerHeight / 2) return;
  scrollBy(0, now.top < 0 ? now.top - 40 : now.bottom > innerHeight ? now.bottom - innerHeight + 40 : 0);
}

// Zooms by `factor` about a point of the window, or so that each drawing fits.
function zoom(view, factor, point) {
  const [drawings, box] = [all(view, ".drawing"), view.getBoundingClientRect()];
  const size = (drawing) => drawing.viewBox.baseVal;
  const room = parseFloat(getComputedStyle(view.parentNode).maxHeight) - 90;
  const fit = Math.min(1.5, ...drawings.flatMap((own) => [(view.clientWidth - 4) / size(own).width, room / size(own).height]));
  const before = drawings[0].getBoundingClientRect().width / size(drawings[0]).width;
  const after = factor ? Math.min(Math.max(before * factor, Math.min(fit, 0.5)), 4) : fit;
  const [x, y] = point ? [point.clientX - box.left, point.clientY - box.top] : [box.width / 2, box.height / 2];
  const [left, top] = [view.scrollLeft + x, view.scrollTop + y];
  view.style.setProperty("--zoom", after);
  view.scrollTo((left * after) / before - x, (top * after) / before - y);
}

for (const view of all(document, ".view")) {
  let dragged = 0;
  view.onpointerdown = () => (dragged = 0);
  view.onpointermove = ({ buttons, pointerType, movementX, movementY, target }) => {
    if (buttons !== 1 || pointerType !== "mouse" || !target.closest(".sheet")) return;
    dragged += Math.hypot(movementX, movementY);
    view.scrollBy(-movementX, -movementY);
  };
  view.onwheel = (event) => {
    if (!event.ctrlKey) return;
    event.preventDefault();
    zoom(view, Math.exp(-event.deltaY / 400), event);
  };
  for (const button of all(view.parentNode, "[data-zoom]")) {
    button.onclick = () => zoom(view, Number(button.dataset.zoom));
  }
  // A call leads to the drawing of its callee, and that leads back.
  for (const sheet of all(view, ".sheet:has(.back)").reverse()) {
    const [back, callers] = [sheet.querySelector(".back"), sheet.dataset.callers.split(" ").map((own) => numbered(view, own))];
    const go = (to, shown) => (to.focus({ preventScroll: true }), reveal(shown));
    back.onclick = () => go(callers[0], callers[0]);
    for (const caller of callers) {
      caller.setAttribute("role", "link");
      caller.setAttribute("tabindex", 0);
      caller.onclick = caller.onkeydown = ({ key }) => {
        if (key ? key !== "Enter" : dragged > 4) return;
        back.onclick = () => go(caller, caller);
        view.scrollBy(0, sheet.getBoundingClientRect().top - view.getBoundingClientRect().top);
        go(sheet, sheet.querySelector("h3"));
      };
    }
    sheet.tabIndex = -1;
  }
}
