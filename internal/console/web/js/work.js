// What the server is reading now.
/** @import { Work } from "./types.js" */
import { call, cancel } from "./api.js";
import { arrange, fill, h } from "./dom.js";
import { button } from "./widgets.js";
import { describerName, routeName, seconds, t } from "./words.js";

const mostShown = 8;

export function workList() {
  const [list, more] = [h("ul"), h("p", "muted")];
  const element = h("section", { className: "card work", hidden: true }, h("h2", "", t("Being read now")), list, more);
  const badge = h("span", { className: "badge", hidden: true, title: t("Being read now") });
  const rows = arrange(list, row);

  async function refresh() {
    /** @type {Work[]} */
    let work = [];
    try {
      ({ work } = await call("GET", "work"));
    } finally {
      // A document stands for its pages, and is cancelled with them.
      const byImage = [...Map.groupBy(work, (job) => job.document ?? job.id)];
      rows(byImage.slice(0, mostShown));
      fill(more, byImage.length > mostShown && t("And %s more.", byImage.length - mostShown));
      fill(badge, String(byImage.length)).hidden = element.hidden = byImage.length === 0;
    }
  }

  return { element, badge, refresh, every: 500 };
}

/** @param {string} id */
function row(id) {
  const [state, clock] = [h("span"), h("span", "muted clock")];
  const stop = button(t("Cancel"), () => cancel(id), { className: "quiet cancel" });

  /** @param {Work[]} jobs the oldest first */
  function update(jobs) {
    const describers = [...new Set(jobs.flatMap((job) => job.describer ?? []))].map(describerName).join(", ");
    const pages = jobs.filter((job) => job.document).length;
    const doing = !describers ? (jobs[0].queued ? t("Waiting for its turn") : t("Starting"))
      : jobs[0].question ? t("%s is answering", describers)
      : t("%s is reading it", describers);
    fill(state, h("strong", "", doing), pages > 0 && h("span", "muted", " · ", t("Pages under way: %s", pages)));
    fill(clock, `${routeName(jobs[0].route)} · ${seconds(jobs[0].ms)}`);
  }

  return { element: h("li", "", h("span", "spinner"), h("span", "address", id), state, clock, stop), update };
}
