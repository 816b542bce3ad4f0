// Where images go, the doctor's checks, and what the cache has saved.
/** @import { Check, Level, Outlook, Status, View } from "./types.js" */
import { call } from "./api.js";
import { fill, h, onChange } from "./dom.js";
import { button, card, checkFinding, mark, prose, working } from "./widgets.js";
import { count, describerName, duration, moment, routeName, say, t } from "./words.js";

/** @returns {View} */
export function statusView() {
  const [verdict, body] = [h("div", { className: "verdict", role: "status" }, working(t("Checking…"))), h("div", "stack")];
  const origins = h("details", "card");
  const examine = button(t("Test everything"), async () => show(await call("POST", "doctor")), {
    id: "examine", title: t("Sends each describer one small generated image"),
  });
  const ifChanged = onChange();
  /** @param {Status | null} status null if the server has not given one */
  const show = (status) => ifChanged(status, () => (status ? draw(status) : drawNothing()));

  /** @param {Status} status */
  function draw(status) {
    /** @param {...string} topics */
    const about = (...topics) => status.checks.filter((check) => topics.includes(check.topic));
    const usesOCR = status.mode === "auto" || status.model === "ocr";
    fill(verdict, ...verdictOf(status));
    fill(body, nextSteps(status),
      card(t("Where the next image goes"), h("a", { href: "#settings" }, t("Change")), h("ul", "routes", ...alike(status.routes).map(routeRow))),
      totals(status),
      h("div", "columns",
        h("div", "stack",
          card(t("Describers"), null, list("ol", usesOCR ? about("describers", "ocr") : about("describers"))),
          !usesOCR && card(t("OCR, which this mode does not use"), null, list("ul", about("ocr"))),
          about("keys").length > 0 && card(t("The server's keys"), null, list("ul", about("keys")))),
        h("div", "stack", card(t("Agents"), null, list("ul", about("dsh", "agents"))), card(t("Server"), null, list("ul", about("server", "settings", "store"))))));
    fill(origins, h("summary", "", t("Where each setting comes from")),
      h("dl", "origins", ...status.origins.flatMap(({ setting, from }) => [h("dt", "", setting), h("dd", "", from)])),
      h("p", "muted", t("Whatever is not listed has its default.")));
  }

  // What was true of a server that has gone is not shown as if it still were.
  function drawNothing() {
    fill(verdict, mark("fault"), h("h1", "", t("The server does not answer")));
    fill(body);
    fill(origins);
  }

  async function refresh() {
    let status = null;
    try {
      status = await call("GET", "status");
    } finally {
      show(status);
    }
  }

  return { element: h("div", "stack", h("header", "hero", verdict, examine), body, origins), refresh, every: 2000 };
}

/** @type {Record<Outlook["state"], Level>} */
const levels = { ready: "ok", closed: "note", degraded: "warning", failing: "fault" };

/** @param {Outlook[]} outlooks */
const alike = (outlooks) => [...Map.groupBy(outlooks, (outlook) => JSON.stringify({ ...outlook, route: "" })).values()];

/** @param {Outlook[]} outlooks that differ only in their routes */
function routeRow(outlooks) {
  const [{ state, summary, reason, faults = [] }] = outlooks;
  return h("li", levels[state], mark(levels[state]), h("div", "", ...outlooks.map(({ route }) => h("p", "route", routeName(route)))), h("div", "",
    h("p", "claim", say(summary)), h("p", "muted", ...prose(say(reason))),
    ...faults.map(({ describer, at, cause, remedy }) => h("p", "last-fault",
      ...prose(t("Last fault of %s: %s. %s.", describerName(describer), say(cause), say(remedy))), at && h("span", "muted", " ", moment(at))))));
}

/**
 * @param {"ol" | "ul"} tag
 * @param {Check[]} checks
 */
const list = (tag, checks) => h(tag, "findings", ...checks.map((check) => h("li", check.subject ? "step" : "", checkFinding(check))));

/** @param {Status} status */
function verdictOf({ checks, routes }) {
  const faults = checks.filter((check) => check.level === "fault").length;
  const found = [...checks.map((check) => check.level), ...routes.map(({ state }) => levels[state])];
  const level = /** @type {const} */ (["fault", "warning"]).find((worst) => found.includes(worst)) ?? "ok";
  const titles = { ok: t("Ready for images"), warning: t("Running, with warnings"), fault: faults > 1 ? t("%s things need fixing", faults) : t("One thing needs fixing") };
  // The commands count only if they use a model, so that the headline never says OCR while images leave.
  const open = routes.filter(({ route, state, address }) => (route ? state !== "closed" : address));
  const claims = new Set(open.map(({ summary }) => say(summary)));
  return [mark(level), h("div", "", h("h1", "", titles[level]), h("p", "muted", claims.size === 1 ? [...claims][0] : t("Where an image goes depends on its route.")))];
}

/**
 * What a new user has still to do. It goes once an image has come through.
 * @param {Status} status
 */
function nextSteps({ checks, routes, hasHistory }) {
  if (hasHistory) return null;
  const connected = checks.some((check) => ["dsh", "agents"].includes(check.topic) && check.level === "ok");
  const chosen = routes.some(({ route, state }) => route && state === "ready");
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
