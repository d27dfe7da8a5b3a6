// One slide at a time. The address names the slide, so that it can be shared and survives a visit to a step.
"use strict";

const slides = [...document.querySelectorAll(".slide")];
const bar = document.querySelector(".lecture-bar");
let current = 0;

function fit() {
  for (let tenths = 10; tenths >= 6; tenths -= 0.5) {
    slides[current].style.setProperty("--fit", tenths / 10);
    const wide = [...slides[current].querySelectorAll(".displayed")].some((f) => f.scrollWidth > f.clientWidth + 1);
    if (!wide && document.documentElement.scrollHeight <= window.innerHeight) return;
  }
}

function show(index) {
  current = Math.max(0, Math.min(index, slides.length - 1));
  slides.forEach((slide, i) => (slide.hidden = i !== current));
  bar.querySelector("progress").value = (current + 1) / slides.length;
  bar.querySelector("span").textContent = `${current + 1} of ${slides.length}`;
  fit();
  window.scrollTo(0, 0);
}

function go(index) {
  show(index);
  history.replaceState(null, "", `#${slides[current].dataset.address}`);
}

const followAddress = () => show(slides.findIndex((slide) => `#${slide.dataset.address}` === location.hash));

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  // A slider keeps the arrows, and a button the space bar. A presenter's remote sends the page keys.
  if ((target.matches("input") && !key.startsWith("Page")) || (target.matches("button") && key === " ")) return;
  const by = { ArrowRight: 1, PageDown: 1, " ": event.shiftKey ? -1 : 1, ArrowLeft: -1, PageUp: -1, Home: -Infinity, End: Infinity }[key];
  if (by === undefined) return;
  event.preventDefault();
  go(current + by);
});
for (const button of bar.querySelectorAll("button")) button.addEventListener("click", () => go(current + Number(button.value)));
window.addEventListener("hashchange", followAddress);
for (const kind of ["resize", "load"]) window.addEventListener(kind, () => show(current));
document.fonts.addEventListener("loadingdone", fit);
document.body.classList.add("presenting");
bar.hidden = false;
followAddress();
