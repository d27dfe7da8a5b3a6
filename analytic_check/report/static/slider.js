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
    const { weight, curve, points, stretches, unclear, largest } = frames[input.value];
    part(".curve").setAttribute("points", curve.map((value, i) => `${x(i / (curve.length - 1))},${y(value)}`).join(" "));
    part(".stretches").setAttribute("d", stretches.map(([from, to]) => `M${x(from)},${y(0)} H${x(to)}`).join(" "));
    part(".zeros").replaceChildren(...points.map(dot));
    part(".value").textContent = weight;
    input.setAttribute("aria-valuetext", weight);
    const covered = stretches.reduce((sum, [from, to]) => sum + to - from, 0);
    const found = [
      covered > 0 && `h looks zero on ${Number((100 * covered).toPrecision(3))}% of the range`,
      unclear > 0 && `h is too small to tell from zero in ${unclear} place${unclear === 1 ? "" : "s"}`,
      points.length > 0 && `${points.length} isolated zero${points.length === 1 ? "" : "s"} in view`,
    ].filter(Boolean);
    part("output").textContent =
      covered === 1
        ? "h looks identically zero: what is left is rounding error."
        : `${found.join("; ") || "No zero in view"}, and |h| reaches ${largest}.`;
  };

  input.addEventListener("input", draw);
  part("button").addEventListener("click", () => {
    input.value = input.defaultValue;
    draw();
  });
  draw();
}
