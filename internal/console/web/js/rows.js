// The list of describers while it is being edited.
/** @import { Describer, Row, Settings } from "./types.js" */

/**
 * The user's list, whether it is switched on or off.
 * @param {Settings} settings
 */
export const listOf = ({ describers, describersOff }) => [...describers, ...describersOff];

/** @type {(shown: Describer) => Row} */
export const rowOf = (shown) => ({ shown, entry: { was: shown.name } });

/**
 * @param {Row[]} rows
 * @param {Settings} settings
 */
export function isChanged(rows, settings) {
  const list = listOf(settings);
  return rows.length !== list.length || rows.some((row, i) => row.edited || row.entry.was !== list[i].name);
}

/**
 * Fits an edited row to the file as it is now. If its describer has gone from there, it is a new one.
 * @param {Row} row
 * @param {Settings} now
 * @returns {Row}
 */
export function carriedOver(row, now) {
  const { was, key } = row.entry;
  if (!was || listOf(now).some((d) => d.name === was)) return row;
  const { name, dsh, preset, api, baseURL, model, apiKeyEnv } = row.shown;
  return { ...row, entry: { name, key, ...(dsh ? { dsh } : { preset, api, baseURL, model }), ...(key === undefined && { apiKeyEnv }) } };
}

/**
 * Makes the changes of a draft again, on settings that have changed since it began.
 * @param {Row[]} rows
 * @param {Settings} before
 * @param {Settings} now
 */
export function rebased(rows, before, now) {
  if (!isChanged(rows, before)) return listOf(now).map(rowOf);
  const kept = rows.flatMap((row) => (row.edited ? carriedOver(row, now) : listOf(now).filter((d) => d.name === row.entry.was).map(rowOf)));
  const added = listOf(now).filter((d) => !listOf(before).some((known) => known.name === d.name));
  return [...kept, ...added.map(rowOf)];
}
