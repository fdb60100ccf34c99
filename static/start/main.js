/** The start page: every way of handing it an input. */

import { call } from "./api.js";
import { fromDrop, fromFile, fromFolder, fromText, inLikelyOrder, merged } from "./inputs.js";
import { find } from "./page.js";
import { activateRow } from "./recent.js";
import { Side } from "./side.js";
import { showTab } from "./tabs.js";
import { fail, openExample, upload } from "./uploading.js";

/** @import { Input } from "./inputs.js" */

const pasted = find("#pasted", HTMLTextAreaElement);
const sides = [new Side("before"), new Side("after")];

/** @param {Input[]} inputs */
function take(inputs) {
  if (inputs.length === 2 && !inputs.some((input) => input.folder)) {
    // Which is the earlier can only be guessed, so the guess is shown first.
    for (const [index, input] of inLikelyOrder(inputs).entries()) sides[index].choose(input);
    showTab("compare");
    find("#compare .submit", HTMLElement).focus();
  } else if (inputs.length) upload([merged(inputs)]);
}

/**
 * @param {string} button
 * @param {string} input
 * @param {(files: File[]) => Input[]} read
 */
function offerPicker(button, input, read) {
  const picker = find(input, HTMLInputElement);
  find(button, HTMLElement).onclick = () => picker.click();
  picker.onchange = () => {
    if (picker.files?.length) take(read([...picker.files]));
    picker.value = "";
  };
}

/**
 * @param {HTMLElement} target
 * @param {(inputs: Input[]) => void} receive
 */
function acceptDrops(target, receive) {
  for (const type of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    target.addEventListener(type, (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      event.stopPropagation();
      target.classList.toggle("dragging", type === "dragover");
      if (type === "drop") fromDrop(event.dataTransfer).then(receive, fail);
    });
  }
}

/**
 * @param {string} panel
 * @param {() => void} submit
 */
function onSubmit(panel, submit) {
  find(`${panel} .submit`, HTMLElement).onclick = submit;
  find(panel, HTMLElement).onkeydown = (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
  };
}

offerPicker("#choose-files", "#file-input", (files) => files.map(fromFile));
offerPicker("#choose-folder", "#folder-input", (files) => [fromFolder(files)]);
acceptDrops(document.documentElement, take);
for (const side of sides) {
  acceptDrops(side.element, (inputs) => (inputs.length === 1 ? side.choose(inputs[0]) : take(inputs)));
}

onSubmit("#paste", () => {
  if (pasted.value.trim()) upload([fromText(pasted.value, "pasted text")]);
  else fail("Paste some text first.");
});
onSubmit("#compare", () => {
  const [before, after] = sides.map((side) => side.input);
  if (before && after) upload([before, after]);
  else fail(`Choose a file or paste text under ${before ? "After" : "Before"}.`);
});
find("#sign-out", HTMLElement).onclick = () => call("DELETE", "session").then(() => location.reload(), fail);
find("#swap", HTMLElement).onclick = () => sides[0].swapWith(sides[1]);

document.addEventListener("paste", (event) => {
  if (!event.clipboardData || document.activeElement?.matches("input, textarea")) return;
  event.preventDefault();
  const text = event.clipboardData.getData("text/plain");
  if (event.clipboardData.files.length) take([...event.clipboardData.files].map(fromFile));
  else if (text) {
    showTab("paste");
    pasted.value = text;
    pasted.focus();
  }
});

for (const button of document.querySelectorAll("[data-example]")) {
  button.addEventListener("click", () => openExample(button.getAttribute("data-example") ?? ""));
}
for (const row of find(".recent", HTMLElement).querySelectorAll("li")) activateRow(row);

// Back would otherwise restore the page as it was left: busy, and without the new upload.
addEventListener("pageshow", (event) => event.persisted && location.reload());
