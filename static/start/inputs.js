/** Turning drops, choices and pasted text into inputs: each is what one PATH is on the command line. */

/**
 * @typedef {{ name: string, file: File, picked?: boolean }} Member `picked`: chosen itself, not with its folder
 * @typedef {{ name: string, members: Member[], folder: boolean, pasted?: boolean }} Input
 */

/**
 * @param {File} file
 * @returns {Input}
 */
export function fromFile(file) {
  return { name: file.name, members: [{ name: file.name, file, picked: true }], folder: false };
}

/**
 * @param {string} text
 * @param {string} name
 */
export function fromText(text, name) {
  return { ...fromFile(new File([text], name)), pasted: true };
}

/**
 * @param {File[]} files what a folder picker gave
 * @returns {Input}
 */
export function fromFolder(files) {
  const name = files[0].webkitRelativePath.split("/")[0];
  const members = files.map((file) => ({ name: file.webkitRelativePath.slice(name.length + 1), file }));
  return folder(name, members);
}

/**
 * As on the command line, hidden files are left out.
 * @param {string} name
 * @param {Member[]} all
 * @returns {Input}
 */
function folder(name, all) {
  return { name, members: all.filter((member) => !/(^|\/)\./.test(member.name)), folder: true };
}

/**
 * Must be called during the drop event, after which the browser withdraws the items.
 * @param {DataTransfer} transfer
 * @returns {Promise<Input[]>}
 */
export function fromDrop(transfer) {
  const items = [...transfer.items].filter((item) => item.kind === "file");
  return Promise.all(
    items.map(async (item) => {
      const entry = item.webkitGetAsEntry();
      if (entry?.isDirectory) return folder(entry.name, await walk(entry, ""));
      return fromFile(/** @type {File} */ (item.getAsFile()));
    }),
  );
}

/**
 * @param {FileSystemEntry} entry
 * @param {string} name
 * @returns {Promise<Member[]>}
 */
async function walk(entry, name) {
  if (entry.isFile) {
    const file = await new Promise((ok, fail) => /** @type {FileSystemFileEntry} */ (entry).file(ok, fail));
    return [{ name, file }];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const found = [];
  // A reader gives at most a hundred entries at a time.
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((ok, fail) => reader.readEntries(ok, fail));
    if (!batch.length) return (await Promise.all(found)).flat();
    found.push(...batch.map((child) => walk(child, name ? `${name}/${child.name}` : child.name)));
  }
}

/**
 * Browsers give files in the order of their names, which puts "after" ahead of "before".
 * @param {Input[]} pair
 */
export function inLikelyOrder(pair) {
  /** @param {Input} input */
  const stage = ({ name }) => Number(/after/i.test(name)) - Number(/before/i.test(name));
  /** @param {Input} input */
  const time = ({ members }) => members[0].file.lastModified;
  return pair.toSorted((a, b) => stage(a) - stage(b) || time(a) - time(b));
}

/**
 * Files that were picked together have no order of their own, like those of a folder.
 * @param {Input[]} inputs
 * @returns {Input}
 */
export function merged(inputs) {
  if (inputs.length === 1) return inputs[0];
  const members = inputs.flatMap((input) =>
    input.members.map((member) => (input.folder ? { ...member, name: `${input.name}/${member.name}` } : member)),
  );
  return { name: `${inputs[0].name} and ${inputs.length - 1} more`, members, folder: true };
}
