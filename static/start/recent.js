/** Renaming and deleting in the list of uploads. */

import { call } from "./api.js";
import { find, showFailure } from "./page.js";

const failure = find("#recent-failure", HTMLElement);
const dialog = find("#confirm", HTMLDialogElement);
/** @type {[Intl.RelativeTimeFormatUnit, number][]} */
const UNITS = [
  ["day", 86400],
  ["hour", 3600],
  ["minute", 60],
];

/** @param {HTMLElement} row */
export function activateRow(row) {
  showAge(find("time", HTMLTimeElement, row));
  find(".rename", HTMLElement, row).onclick = () => rename(row);
  find(".delete", HTMLElement, row).onclick = () => confirmDeletion(row);
}

/** @param {HTMLTimeElement} time */
function showAge(time) {
  const date = new Date(time.dateTime);
  const seconds = (Date.now() - date.getTime()) / 1000;
  const unit = UNITS.find(([, length]) => seconds >= length);
  time.title = date.toLocaleString();
  if (seconds > 7 * 86400) time.textContent = date.toLocaleDateString(undefined, { dateStyle: "medium" });
  else if (unit) time.textContent = new Intl.RelativeTimeFormat("en").format(-Math.floor(seconds / unit[1]), unit[0]);
  else time.textContent = "just now";
}

/** @param {HTMLElement} row */
function rename(row) {
  const link = find("a", HTMLElement, row);
  const field = find("input", HTMLInputElement, row);
  const old = link.textContent;
  field.value = old;
  [link.hidden, field.hidden] = [true, false];
  field.focus();
  field.select();
  field.onkeydown = (event) => {
    if (event.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
    event.preventDefault();
    if (event.key === "Escape") field.value = old;
    find(".rename", HTMLElement, row).focus();
  };
  field.onblur = () => {
    [link.hidden, field.hidden] = [false, true];
    const title = field.value.trim();
    if (!title || title === old) return;
    attempt(async () => {
      link.textContent = (await call("PATCH", `uploads/${row.dataset.id}`, { body: { title } })).title;
    });
  };
}

/** @param {HTMLElement} row */
function confirmDeletion(row) {
  find("h2 span", HTMLElement, dialog).textContent = find("a", HTMLElement, row).textContent;
  dialog.returnValue = "";
  dialog.onclose = () => {
    if (dialog.returnValue !== "delete") return;
    attempt(async () => {
      await call("DELETE", `uploads/${row.dataset.id}`);
      (row.nextElementSibling?.querySelector("a") ?? find("#recent-title", HTMLElement)).focus();
      row.remove();
      await refill();
    });
  };
  dialog.showModal();
}

/** Older uploads move up into the room that a deleted one leaves. */
async function refill() {
  if (!document.querySelector("#show-all")) return;
  const page = new DOMParser().parseFromString(await (await fetch(location.href)).text(), "text/html");
  const list = find(".recent", HTMLElement);
  for (const row of find(".recent", HTMLElement, page).querySelectorAll("li")) {
    if (!list.querySelector(`[data-id="${row.dataset.id}"]`)) activateRow(list.appendChild(row));
  }
  document.querySelector("#show-all")?.replaceWith(page.querySelector("#show-all") ?? "");
}

/** @param {() => Promise<void>} change */
function attempt(change) {
  failure.hidden = true;
  change().catch((error) => showFailure(failure, error));
}
