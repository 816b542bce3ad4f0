// The doctor's checks, and what the cache has saved.
/** @import { Check, Status, View } from "./types.js" */
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { button, card, finding, mark, prose, working } from "./widgets.js";
import { count, duration, moment, t } from "./words.js";

/** @returns {View} */
export function statusView() {
  const [verdict, body] = [h("div", { className: "verdict", role: "status" }, working(t("Checking…"))), h("div", "stack")];
  const origins = h("details", "card");
  const examine = button(t("Test everything"), async () => draw(await call("POST", "doctor")), {
    id: "examine", title: t("Sends each describer one small generated image"),
  });
  let drawn = "";

  /** @param {Status} status */
  function draw(status) {
    // Drawing again would drop the user's selection, perhaps of a command.
    if (drawn === (drawn = JSON.stringify(status))) return;
    /** @param {...string} topics */
    const about = (...topics) => status.checks.filter((check) => topics.includes(check.topic));
    fill(verdict, ...verdictOf(status));
    fill(body, nextSteps(status), totals(status), h("div", "columns",
      h("div", "stack",
        card(t("Where images go"), h("a", { href: "#settings" }, t("Change")),
          h("p", "muted", status.mode === "auto" ? t("Auto mode uses the first of these that answers.") : t("Specified mode uses %s alone, with no fallback.", status.model ?? "")),
          list("ol", status.mode === "auto" || status.model === "ocr" ? about("describers", "ocr") : about("describers"))),
        status.mode !== "auto" && status.model !== "ocr" && card(t("OCR, which this mode does not use"), null, list("ul", about("ocr"))),
        about("keys").length > 0 && card(t("The server's keys"), null, list("ul", about("keys")))),
      h("div", "stack", card(t("Agents"), null, list("ul", about("dsh", "agents"))), card(t("Server"), null, list("ul", about("server", "settings", "store"))))));
    fill(origins, h("summary", "", t("Where each setting comes from")),
      h("dl", "origins", ...status.origins.flatMap(({ setting, from }) => [h("dt", "", setting), h("dd", "", from)])),
      h("p", "muted", t("Whatever is not listed has its default.")));
  }

  return {
    element: h("div", "stack", h("header", "hero", verdict, examine), body, origins),
    refresh: async () => draw(await call("GET", "status")),
    every: 3000,
  };
}

/**
 * @param {"ol" | "ul"} tag
 * @param {Check[]} checks
 */
const list = (tag, checks) => h(tag, "findings", ...checks.map((check) => h("li", check.subject ? "step" : "", finding(check))));

/** @param {Status} status */
function verdictOf({ checks, mode, model }) {
  const [faults, warnings] = ["fault", "warning"].map((level) => checks.filter((check) => check.level === level).length);
  const first = checks.find((check) => check.address && (check.level === "ok" || check.level === "note" || mode !== "auto"));
  const route = first && model !== "ocr" ? t("New images go to %s.", first.subject ?? "") : t("New images are read by OCR, on this machine.");
  const title = faults > 1 ? t("%s things need fixing", faults) : faults ? t("One thing needs fixing") : warnings ? t("Running, with warnings") : t("Ready for images");
  return [mark(faults ? "fault" : warnings ? "warning" : "ok"), h("div", "", h("h1", "", title), h("p", "muted", route))];
}

/**
 * What a new user has still to do. It goes once an image has come through.
 * @param {Status} status
 */
function nextSteps({ checks, totals, model }) {
  if (totals.images > 0) return null;
  const connected = checks.some((check) => ["dsh", "agents"].includes(check.topic) && check.level === "ok");
  const chosen = model === "ocr" || checks.some((check) => check.topic === "describers" && (check.level === "ok" || check.level === "note"));
  /** @type {(done: boolean, title: string, ...how: (Node | string)[]) => HTMLElement} */
  const step = (done, title, ...how) => h("li", done ? "done" : "", done && mark("ok"), h("div", "", h("strong", "", title), h("p", "muted", ...how)));
  return card(t("Get started"), null, h("ol", "steps",
    step(connected, t("Connect your agent"), ...prose(connected ? t("An agent is connected.") : t("Run `dsh-vision setup`. For any other client, use `%s` as the base URL.", location.origin))),
    step(chosen, t("Choose a vision model"), t("Without one, OCR reads only an image's text."), " ", h("a", { href: "#settings" }, t("Open the settings"))),
    step(false, t("Send an image"), t("Paste a screenshot into your agent, and watch the activity."), " ", h("a", { href: "#scan" }, t("Or try one here")))));
}

/** @param {Status} status */
function totals({ totals: sum, started }) {
  /** @type {(label: string, value: string, detail: string) => HTMLElement} */
  const figure = (label, value, detail) => h("div", "", h("dt", "", label), h("dd", "value", value), h("dd", "muted", detail));
  return h("dl", "card figures",
    figure(t("Images replaced"), count(sum.images), t("since %s", moment(started))),
    figure(t("Model calls"), count(sum.calls), t("%s tokens, %s failed", count(sum.tokens), count(sum.failures))),
    figure(t("Cache hits"), count(sum.hits), t("%s tokens saved", count(sum.tokensSaved))),
    figure(t("Time saved"), duration(sum.msSaved), t("by the cache")));
}
