// The two buttons that test a describer, and their result.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, finding, trouble } from "./widgets.js";
import { t } from "./words.js";

/**
 * @param {() => object | null} subject the describer to test, as the API takes it; null if it is not ready
 * @param {string} [className]
 */
export function tester(subject, className = "") {
  const outcome = h("div", { className: "outcome", ariaLive: "polite" });

  /** @param {boolean} vision */
  async function test(vision) {
    const request = subject();
    if (!request) return;
    fill(outcome);
    const shown = await call("POST", "test", { ...request, vision }).then(({ level, text, remedy }) => finding({ level, text, remedy }), trouble);
    fill(outcome, shown);
  }

  const buttons = [
    button(t("Test connection"), () => test(false), { className: `${className} test-connection`, title: t("Sends one short text, and no image") }),
    button(t("Test vision"), () => test(true), { className: `${className} test-vision`, title: t("Sends one small generated image") }),
  ];
  return { buttons, outcome };
}
