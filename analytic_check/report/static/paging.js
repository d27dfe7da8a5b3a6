// The left and right arrow keys follow the reading order, unless a control or a scrolling formula has the focus.
"use strict";

document.addEventListener("keydown", (event) => {
  const relation = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (relation && !modified && event.target.matches("body, a")) document.querySelector(`a[rel=${relation}]`)?.click();
});
