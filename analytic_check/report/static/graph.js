// Tracing a step in the graph: only what it rests on, and what rests on it, stays in view.
"use strict";

const section = document.getElementById("graph");
const toolbar = section.querySelector(".toolbar");
const caption = toolbar.querySelector(".traced");
const showAll = toolbar.querySelector("button");
const nodes = new Map([...section.querySelectorAll(".node")].map((node) => [node.dataset.step, node]));
const arrows = [...section.querySelectorAll(".arrow")];
const picture = section.querySelector(".proof-graph");
const whole = picture.getAttribute("viewBox");
const repairs = arrows.filter((arrow) => arrow.matches(".repair"));
let traced = null;

function reached(start, from, to) {
  const found = new Set([start]);
  for (const step of found) {
    for (const arrow of arrows) if (arrow.dataset[from] === step && !repairs.includes(arrow)) found.add(arrow.dataset[to]);
  }
  return found;
}

function describe(step, below, above) {
  const link = document.createElement("a");
  link.href = nodes.get(step).getAttribute("href");
  link.textContent = `${step}: ${nodes.get(step).querySelector("title").textContent}`;
  const steps = (count) => `${count} step${count === 1 ? "" : "s"}`;
  return [link, ` rests on ${steps(below.size - 1)} and carries ${steps(above.size - 1)}.`];
}

function show(step) {
  traced = nodes.has(step) ? step : null;
  const below = reached(traced, "head", "tail");
  const above = reached(traced, "tail", "head");
  const mended = repairs.map(({ dataset }) => new Set([dataset.tail, dataset.head])).filter((ends) => ends.has(traced));
  const sides = [below, above, ...mended];
  const hidden = (...steps) => traced !== null && !sides.some((side) => steps.every((s) => side.has(s)));
  for (const [name, node] of nodes) {
    node.classList.toggle("aside", hidden(name));
    node.classList.toggle("chosen", name === traced);
    node.setAttribute("tabindex", hidden(name) ? -1 : 0);
  }
  for (const arrow of arrows) arrow.classList.toggle("aside", hidden(arrow.dataset.tail, arrow.dataset.head));
  caption.replaceChildren(...(traced === null ? [] : describe(traced, below, above)));
  showAll.hidden = traced === null;
  section.classList.toggle("tracing", traced !== null);
  picture.setAttribute("viewBox", traced === null ? whole : around([...section.querySelectorAll(":is(.node, .arrow):not(.aside)")]));
  if (traced === null) return;
  // A large trace scrolls under its controls, since smaller labels could not be read.
  const { width, height } = picture.viewBox.baseVal;
  picture.style.setProperty("--least-width", `${0.85 * width}px`);
  picture.style.setProperty("--least-height", `${0.85 * height}px`);
  nodes.get(traced).scrollIntoView({ block: "center", inline: "center" });
}

function around(parts) {
  const boxes = parts.map((part) => {
    const { x, y, width, height } = part.getBBox();
    const { e, f } = part.transform.baseVal.consolidate()?.matrix ?? { e: 0, f: 0 };
    return [x + e, y + f, x + e + width, y + f + height];
  });
  const [left, top] = [0, 1].map((i) => Math.min(...boxes.map((box) => box[i])) - 8);
  const [right, bottom] = [2, 3].map((i) => Math.max(...boxes.map((box) => box[i])) + 8);
  return `${left} ${top} ${right - left} ${bottom - top}`;
}

// The address keeps the trace, so that it can be shared and survives a visit to a step.
function trace(step) {
  show(step === traced ? null : step);
  history.replaceState(null, "", traced === null ? "#graph" : `#trace-${traced}`);
  if (traced === null) section.scrollIntoView();
}

function light(step) {
  for (const arrow of arrows) arrow.classList.toggle("lit", [arrow.dataset.tail, arrow.dataset.head].includes(step));
}

function followAddress() {
  show(location.hash.startsWith("#trace-") ? location.hash.slice("#trace-".length) : null);
  if (traced === null) return;
  nodes.get(traced).focus();
}

for (const [name, node] of nodes) {
  node.addEventListener("click", (event) => {
    // Enter makes a click without a count, and always opens the step.
    const plain = event.detail > 0 && !event.ctrlKey && !event.metaKey && !event.shiftKey;
    if (!plain || !toolbar.querySelector("[value=trace]").checked) return;
    event.preventDefault();
    trace(name);
  });
  for (const kind of ["pointerenter", "focus"]) node.addEventListener(kind, () => light(name));
  for (const kind of ["pointerleave", "blur"]) node.addEventListener(kind, () => light(null));
  node.addEventListener("keydown", (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    trace(name);
  });
}
showAll.addEventListener("click", () => trace(null));
document.addEventListener("keydown", (event) => event.key === "Escape" && traced !== null && trace(null));
window.addEventListener("hashchange", followAddress);
toolbar.hidden = false;
// On a narrow screen a graph scrolls sideways, and opens at the fault.
for (const canvas of document.querySelectorAll(".canvas")) {
  const first = [".node.fault", "[data-status=refuted]", ".node"].map((kind) => canvas.querySelector(kind)).find(Boolean);
  const { x, width } = first.getBoundingClientRect();
  canvas.scrollLeft += x + width / 2 - window.innerWidth / 2;
}
followAddress();
