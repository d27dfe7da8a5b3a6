// Paper cannot scroll, so the style sheet shrinks a formula that is too wide for it. This tells it each one's width.
"use strict";

function measureFormulas() {
  for (const math of document.querySelectorAll("math")) {
    const ems = math.scrollWidth / parseFloat(getComputedStyle(math).fontSize);
    if (ems > 20) math.style.setProperty("--ems", ems.toFixed(1));
  }
}

document.fonts.ready.then(measureFormulas);
window.addEventListener("beforeprint", measureFormulas);
