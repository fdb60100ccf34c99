// The Share menu: the link, and the view as a file.

import { Unreachable } from "viewer/session.js";
import { toLink } from "viewer/state.js";
import { byId, fill, h, icon, plural } from "viewer/widgets/dom.js";
import { copy, copyButton, dropDown } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */

const SAVING_MS = 60_000;
const FORMATS = [
  ["png", "PNG", "A picture with its legend, for a chat or a bug report"],
  ["svg", "SVG", "The same picture, sharp at any size"],
  ["dot", "DOT", "The drawn graph, for Graphviz"],
  ["json", "JSON", "The drawn graph with its layout, for scripts"],
];

export class Share {
  /**
   * @param {Session} session
   * @param {() => string} viewport
   */
  constructor(session, viewport) {
    this.session = session;
    this.viewport = viewport;
    dropDown(byId("share"), byId("open-share"), () => fill(byId("share"), this.#menu()));
  }

  async copyLink() {
    const { boot, backend } = this.session;
    if (!backend.live) return;
    await copy(this.#link());
    this.session.say(boot.public_url ? "Link copied." : "Link copied. It opens on this machine only.");
  }

  /** Defaults are spelled out, so that the link outlives a change of them. */
  #query() {
    const { linked: state, view } = this.session;
    return toLink({ ...state, color: view?.drawing.color, at: view ? this.viewport() : state.at });
  }

  #link() {
    return `${this.session.boot.public_url ?? location.origin + location.pathname}?${this.#query()}`;
  }

  #menu() {
    const { public_url: publicUrl, contents } = this.session.boot;
    if (contents) return h("section", {}, h("h2", {}, "Send this file as it is"), h("p", { class: "muted" }, contents));
    const parts = [this.#linkPart(), this.#filePart()];
    return [...(publicUrl ? parts : parts.reverse()), this.#formatsPart()];
  }

  #linkPart() {
    const link = this.#link();
    const field = h("input", {
      class: "field grow mono",
      readonly: true,
      value: link,
      "aria-label": "Link to this view",
      onfocus: () => field.select(),
    });
    const reach = this.session.boot.public_url
      ? h(
          "p",
          { class: "muted" },
          "Anyone who has this link and can reach the server sees this view and the whole upload.",
        )
      : h(
          "p",
          { class: "banner warning" },
          h(
            "span",
            {},
            "This link opens on this machine only. For a colleague, send the HTML file, or upload to a team server with ",
            h("code", {}, "passlens share"),
            ".",
          ),
        );
    return h(
      "section",
      {},
      h("h2", {}, "Link to this view"),
      h("div", { class: "row" }, field, copyButton("the link", link)),
      reach,
    );
  }

  #filePart() {
    const { boot, view } = this.session;
    const others = (view?.functions.length ?? 1) - 1;
    const drawn = others > boot.exported_functions ? `${boot.exported_functions} of the ` : "the ";
    const held = [
      "this view, with its boxes and colours fixed as they are now",
      others > 0 && `the call graph and ${drawn}${plural(others, "other function")}`,
      view?.compared ? "the whole text of both sides" : "the module's whole text",
      boot.has_passes &&
        `the nearest passes that changed something, with their text and messages, up to ${boot.export_limit / 2 ** 20} MB`,
    ];
    const onclick = () => this.#download("html");
    return h(
      "section",
      {},
      h("h2", {}, "One self-contained file"),
      h("p", { class: "muted" }, "It works offline, with pan, zoom, details and search. It holds:"),
      h(
        "ul",
        { class: "muted" },
        held.map((text) => text && h("li", {}, text)),
      ),
      h("button", { class: "button primary", onclick }, icon("share"), "Download HTML"),
    );
  }

  #formatsPart() {
    const buttons = FORMATS.map(([extension = "", label, title]) =>
      h("button", { class: "button grow", title, onclick: () => this.#download(extension) }, label),
    );
    return h("section", {}, h("h2", {}, "The view alone"), h("div", { class: "row" }, buttons));
  }

  /**
   * Fetched by the page, since a browser would save a server's error as the file, or fail in silence.
   * @param {string} extension
   */
  async #download(extension) {
    const { session } = this;
    const { state } = session;
    const kind = extension.toUpperCase();
    byId("share").hidePopover();
    byId("canvas").focus();
    session.say(`Making the ${kind} file…`, true);
    try {
      const response = await fetch(`${location.pathname}.${extension}?${this.#query()}`, {
        headers: { Accept: "application/json" },
      });
      if (!response.ok) {
        const body = await response.json().catch(() => null);
        throw new Error(body?.error?.message ?? `The server answered with status ${response.status}.`);
      }
      const href = URL.createObjectURL(await response.blob());
      const name = `${(await session.backend.ask("file_name", state)).stem}.${extension}`;
      h("a", { href, download: name }).click();
      setTimeout(URL.revokeObjectURL, SAVING_MS, href);
      session.say(`Downloaded ${name}.`);
    } catch (error) {
      const reason =
        error instanceof TypeError || error instanceof Unreachable
          ? "The server does not answer."
          : /** @type {Error} */ (error).message;
      session.fail(new Error(`The ${kind} file was not downloaded. ${reason}`), () => this.#download(extension));
    }
  }
}
