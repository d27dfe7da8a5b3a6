// The left and right arrow keys follow the reading order, unless what has the focus uses them itself.
"use strict";

document.addEventListener("keydown", (event) => {
  const relation = { ArrowLeft: "prev", ArrowRight: "next" }[event.key];
  const modified = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (relation && !modified && !event.target.matches("input, .displayed, .formula, pre")) document.querySelector(`a[rel=${relation}]`)?.click();
});
