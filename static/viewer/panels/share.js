// The Share menu: the link, and the view as a file.

import { toQuery } from "viewer/state.js";
import { byId, fill, h, icon } from "viewer/widgets/dom.js";
import { copy, copyButton, dropDown } from "viewer/widgets/widgets.js";

/** @import { Session } from "viewer/session.js" */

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
    return toQuery({ ...state, color: view?.drawing.color, at: view ? this.viewport() : state.at });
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
    const { kind, export_limit: limit } = this.session.boot;
    const passes =
      kind === "pipeline" ? "the passes that changed something, with their messages," : "the other functions";
    const text = `Works offline, with pan, zoom, details and search. It holds this view and the module's text, then ${passes} up to ${limit / 2 ** 20} MB.`;
    const onclick = () => this.session.say("Making the file. The download starts when it is ready.");
    const download = h(
      "a",
      { class: "button primary", href: this.#file("html"), download: this.#name("html"), onclick },
      icon("share"),
      "Download HTML",
    );
    return h("section", {}, h("h2", {}, "One self-contained file"), h("p", { class: "muted" }, text), download);
  }

  #formatsPart() {
    const links = FORMATS.map(([extension = "", label, title]) =>
      h("a", { class: "button grow", href: this.#file(extension), download: this.#name(extension), title }, label),
    );
    return h("section", {}, h("h2", {}, "The view alone"), h("div", { class: "row" }, links));
  }

  /** @param {string} extension */
  #file(extension) {
    return `${location.pathname}.${extension}?${this.#query()}`;
  }

  /** @param {string} extension */
  #name(extension) {
    return `${this.session.boot.title}.${extension}`;
  }
}
