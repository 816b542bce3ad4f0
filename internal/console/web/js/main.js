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
import { workList } from "./work.js";

const work = workList();

/** @type {[name: string, title: string, view: View][]} */
const pages = [
  ["status", t("Status"), statusView()],
  ["activity", t("Activity"), activityView(work.element)],
  ["scan", t("Scan"), scanView()],
  ["settings", t("Settings"), settingsView()],
];

/** @param {string} selector */
const find = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));
const links = pages.map(([name, title]) => h("a", { href: `#${name}` }, title, name === "activity" && work.badge));
let shown = pages[0];
let turn = 0;

function show() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close(); // it belongs to the view that is left
  shown = pages.find(([name]) => location.hash === `#${name}`) ?? pages[0];
  pages.forEach((page, i) => {
    page[2].element.hidden = page !== shown;
    links[i].ariaCurrent = page === shown ? "page" : null;
  });
  document.title = `${shown[1]} · dsh-vision`;
  scrollTo(0, 0);
  keepFresh();
}

// Each call ends the one before it.
function keepFresh() {
  const [mine, offline] = [++turn, find("#offline")];
  /** @type {(part: Pick<View, "refresh" | "every">, report: (problem: string) => void) => Promise<void>} */
  async function poll(part, report) {
    // A hidden tab asks for nothing.
    for (let opened = true; mine === turn && !document.hidden; opened = false) {
      const problem = await part.refresh(opened).then(() => "", messageOf);
      if (mine === turn) report(problem);
      await new Promise((resume) => setTimeout(resume, part.every));
    }
  }
  poll(work, () => {});
  poll(shown[2], (problem) => {
    if (offline.title !== problem) fill(offline, ...prose((offline.title = problem))).hidden = !problem;
  });
}

document.documentElement.lang = language;
fill(find("nav"), ...links);
fill(find("main"), ...pages.map(([name, , view]) => Object.assign(view.element, { id: `${name}-view` })));
Object.assign(find("#language"), { onclick: switchLanguage }, language === "en" ? { textContent: "中文", lang: "zh-CN" } : { textContent: "English", lang: "en" });
addEventListener("hashchange", show);
document.addEventListener("visibilitychange", keepFresh);
show();
