// What the tests of browser.rs ask of a page.
const $ = (selector) => document.querySelector(selector);
const $$ = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => $$(selector).map((own) => own.textContent.trim());
const names = (selector) => texts(`${selector} > title`).map((text) => text.split("\n")[0]);
const style = (selector) => getComputedStyle($(selector));
const rect = (element) => element.getBoundingClientRect();
const click = (element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true, cancelable: true }));
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }));
const middle = (box) => [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
// Nothing covers or clips it.
const isSeen = (element) => element.contains(document.elementFromPoint(...middle(rect(element))));
const isNodeSeen = (node) => {
  const top = document.elementFromPoint(...middle(rect(node.querySelector("rect, polygon, circle"))));
  return top?.closest("svg") === node.closest("svg");
};
const scrollsSideways = () => document.documentElement.scrollWidth > document.documentElement.clientWidth;
const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 2 && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
const overprinted = () => $$("[data-e] text").filter((own, _, all) => all.some((other) => other.parentNode !== own.parentNode && overlap(rect(own), rect(other)))).map((own) => own.textContent);
// The nodes and guards that some arrow runs through.
function crossed() {
  const points = $$(".shaft").flatMap((line) => Array.from({ length: 200 }, (_, at) => line.getPointAtLength((line.getTotalLength() * at) / 199)));
  const holds = ({ x, y, width, height }) => points.some((own) => own.x > x + 2 && own.x < x + width - 2 && own.y > y + 3 && own.y < y + height - 3);
  return $$(".node > rect, .flow text").filter((own) => holds(own.getBBox())).map((own) => own.parentNode.textContent);
}
// Headless Chromium cannot be told to lay a page out for paper, so the two media change places.
function asInPrint() {
  for (const { media } of [...document.styleSheets[0].cssRules].filter((rule) => rule.media)) {
    media.mediaText = media.mediaText.replace(/screen|print/g, (own) => (own === "print" ? "screen" : "print"));
  }
  dispatchEvent(new Event("beforeprint"));
}
