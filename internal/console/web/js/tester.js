// The two buttons that test a describer, and their result.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, checkFinding, trouble } from "./widgets.js";
import { t } from "./words.js";

/**
 * @param {() => object | null} subject the describer to test, as the API takes it; null if it is not ready
 * @param {{className?: string, refused?: (error: unknown) => Node | null}} [options] `refused` shows why it could not be tested
 */
export function tester(subject, { className = "", refused = trouble } = {}) {
  const outcome = h("div", { className: "outcome", ariaLive: "polite" });
  let turn = 0;

  /** Drops the result, and any that is on its way, since the describer has changed. */
  function clear() {
    fill(outcome);
    return ++turn;
  }

  /** @param {boolean} vision */
  async function test(vision) {
    const request = subject();
    if (!request) return;
    const mine = clear();
    try {
      const check = await call("POST", "test", { ...request, vision });
      if (mine === turn) fill(outcome, checkFinding({ ...check, subject: "" }));
    } catch (error) {
      if (mine === turn) fill(outcome, refused(error));
    }
  }

  const buttons = [
    button(t("Test connection"), () => test(false), { className: `${className} test-connection`, title: t("Sends one short text, and no image") }),
    button(t("Test vision"), () => test(true), { className: `${className} test-vision`, title: t("Sends one small generated image") }),
  ];
  return { buttons, outcome, clear };
}
