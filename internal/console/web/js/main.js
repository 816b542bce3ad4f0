// The shell: which view is shown, and keeping it fresh.
/** @import { View } from "./types.js" */
import { activityView } from "./activity.js";
import { messageOf } from "./api.js";
import { fill, h } from "./dom.js";
import { scanView } from "./scan.js";
import { settingsView } from "./settings.js";
import { statusView } from "./status.js";
import { prose } from "./widgets.js";
import { language, switchLanguage, t } from "./words.js";

/** @type {[name: string, title: string, view: View][]} */
const pages = [
  ["status", t("Status"), statusView()],
  ["activity", t("Activity"), activityView()],
  ["scan", t("Scan"), scanView()],
  ["settings", t("Settings"), settingsView()],
];

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const links = pages.map(([name, title]) => h("a", { href: `#${name}` }, title));
let shown = pages[0];
let turn = 0;

function show() {
  shown = pages.find(([name]) => location.hash === `#${name}`) ?? pages[0];
  pages.forEach((page, i) => {
    page[2].element.hidden = page !== shown;
    links[i].ariaCurrent = page === shown ? "page" : null;
  });
  document.title = `${shown[1]} · dsh-vision`;
  scrollTo(0, 0);
  keepFresh();
}

// Each call ends the one before it, and a hidden tab asks for nothing.
async function keepFresh() {
  const [mine, view, offline] = [++turn, shown[2], find("#offline")];
  while (mine === turn && !document.hidden) {
    const problem = await view.refresh().then(() => "", messageOf);
    if (offline.title !== problem) fill(offline, ...prose((offline.title = problem))).hidden = !problem;
    if (!problem && !view.every) return;
    await new Promise((resume) => setTimeout(resume, view.every ?? 2000));
  }
}

document.documentElement.lang = language;
fill(find("nav"), ...links);
fill(find("main"), ...pages.map(([name, , view]) => Object.assign(view.element, { id: `${name}-view` })));
Object.assign(find("#language"), { onclick: switchLanguage }, language === "en" ? { textContent: "中文", lang: "zh-CN" } : { textContent: "English", lang: "en" });
addEventListener("hashchange", show);
document.addEventListener("visibilitychange", keepFresh);
show();
