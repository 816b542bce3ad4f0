// The user's own describers, in order.
/** @import { Row, Settings } from "./types.js" */
import { oldKeyNote } from "./describer-form.js";
import { h } from "./dom.js";
import { tester } from "./tester.js";
import { button, iconButton } from "./widgets.js";
import { t } from "./words.js";

/**
 * @param {Settings} settings
 * @param {Row[]} rows
 * @param {{edit: (row: Row) => unknown, arrange: (rows: Row[]) => void}} on
 */
export function describerList(settings, rows, on) {
  const disabled = "describers" in settings.fixed;
  return h("ol", "describers", ...rows.map((row, i) => {
    const { name, model, baseURL, api, apiKeyEnv, keySource } = row.shown;
    /** @param {number} to */
    const move = (to) => to >= 0 && to < rows.length && on.arrange(rows.toSpliced(i, 1).toSpliced(to, 0, row));
    const { buttons, outcome } = tester(() => (row.edited || settings.source !== "list" ? { revision: settings.revision, draft: row.entry } : { name }), { className: "quiet" });
    const lacksKey = apiKeyEnv !== "" && !keySource && row.entry.key === undefined;
    const keyNote = row.entry.key && oldKeyNote(settings, row.entry.was);
    return h("li", "",
      h("div", "",
        h("p", "facts", h("strong", "", name), row.edited && h("span", "badge", t("Not saved")), lacksKey && h("span", "badge fault", t("No key"))),
        h("p", "address", [model, baseURL || api].filter(Boolean).join(" · ")),
        keyNote && h("p", "muted", keyNote)),
      h("div", "actions", ...buttons,
        button(t("Edit"), () => on.edit(row), { id: `edit-${name}`, className: "quiet", disabled }),
        h("span", "",
          iconButton("up", t("Move %s up", name), () => move(i - 1), { id: `up-${name}`, disabled }),
          iconButton("down", t("Move %s down", name), () => move(i + 1), { id: `down-${name}`, disabled }),
          iconButton("remove", t("Remove %s", name), () => on.arrange(rows.toSpliced(i, 1)), { id: `remove-${name}`, disabled }))),
      outcome);
  }));
}
