/**
 * The verdict's length varies, and all below it would move: a drop would land beside its pool, or a click miss.
 * So page.css keeps it at its height while a button is down, and no shorter until the next answer is final.
 */
export function steadyTheVerdict() {
  const root = document.documentElement;
  function measure() {
    const answer = document.querySelector<HTMLElement>(".st-key-answer");
    answer?.style.setProperty("--held", `${answer.getBoundingClientRect().height}px`);
  }
  const release = () => root.removeAttribute("data-pressed");
  addEventListener("keydown", measure, true);
  addEventListener("pointerdown", () => (measure(), root.setAttribute("data-pressed", "")), true);
  for (const type of ["pointerup", "pointercancel", "contextmenu", "change"]) addEventListener(type, release, true);
  // A list that the browser opens swallows the release.
  addEventListener("pointermove", ({ buttons }) => buttons || release(), true);
}
