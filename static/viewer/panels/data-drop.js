// A file of values that is dropped on the page colours the ops.

/** @import { Session } from "viewer/session.js" */

/** @param {Session} session */
export function addDataDrop(session) {
  const hasFiles = (/** @type {DragEvent} */ event) => event.dataTransfer?.types.includes("Files");
  // Without this the browser would leave the page for the file.
  document.addEventListener("dragover", (event) => hasFiles(event) && event.preventDefault());
  document.addEventListener("drop", (event) => {
    const files = [...(event.dataTransfer?.files ?? [])];
    if (!files[0]) return;
    event.preventDefault();
    if (!session.backend.live) session.say("An exported file cannot take new data. Drop it on the live page.");
    else if (files.length > 1) session.say("Drop one file of values at a time.");
    else sendData(session, files[0]);
  });
}

/**
 * @param {Session} session
 * @param {File} file
 */
async function sendData(session, file) {
  session.say(`Reading ${file.name}…`, true);
  const body = new FormData();
  body.append("file", file);
  const address = `../api/uploads/${location.pathname.split("/").at(-1)}/data`;
  const response = await fetch(address, { method: "POST", body }).catch(() => null);
  const answer = await response?.json().catch(() => null);
  if (response?.ok && answer) await session.go({ data: answer.data, color: undefined, only: undefined });
  else if (response?.status === 401) session.say("Adding data takes the server's token. Sign in on the start page.");
  else session.say(answer?.error?.message ?? `${file.name} could not be sent.`);
}
