// The figure to play with. Its frames were computed when the site was written.
"use strict";

for (const slider of document.querySelectorAll(".slider")) {
  const part = (selector) => slider.querySelector(selector);
  const { frames, height } = JSON.parse(part("script").textContent);
  const [left, top, wide, high] = ["x", "y", "width", "height"].map((name) => part(".frame")[name].baseVal.value);
  const x = (share) => left + share * wide;
  const y = (value) => top + high / 2 - (value / height) * (high / 2 - 8);
  const input = part("input");

  const dot = (share) => {
    const circle = document.createElementNS(part("svg").namespaceURI, "circle");
    for (const [name, value] of Object.entries({ cx: x(share), cy: y(0), r: 5.5 })) circle.setAttribute(name, value);
    return circle;
  };

  const draw = () => {
    const { weight, curve, zeros, largest } = frames[input.value];
    part(".curve").setAttribute("points", curve.map((value, i) => `${x(i / (curve.length - 1))},${y(value)}`).join(" "));
    part(".curve").classList.toggle("flat", zeros === null);
    part(".zeros").replaceChildren(...(zeros ?? []).map(dot));
    part(".value").textContent = weight;
    input.setAttribute("aria-valuetext", weight);
    part("output").textContent =
      zeros === null
        ? "h looks identically zero: what is left is rounding error."
        : `${zeros.length} isolated zero${zeros.length === 1 ? "" : "s"} in view, and |h| reaches ${largest}.`;
  };

  input.addEventListener("input", draw);
  part("button").addEventListener("click", () => {
    input.value = input.defaultValue;
    draw();
  });
  draw();
}
