// One photo with its words.
import {make} from "./dom.js";
import {cards, guesses, saving} from "./store.js";

const likely = 0.5; // the probability from which Enter confirms a guess

// A Card is a place in a list. It remembers its chips, so that none moves under a finger.
export class Card {
  chips = [];
  guesses = [];
  touched = false; // it has been tagged in this list

  // word, unless undefined, is the one in question, and kind why an audit doubts it.
  constructor(row, word, kind) { Object.assign(this, {row, word, kind}); }

  get known() { return cards.get(this.row); }

  stated(word) { return this.known?.words.find(stated => stated.word == word); }

  // update works out the chips. A held card keeps its guesses, and the order of its words.
  update(held) {
    if (!held || this.guesses.length == 0) this.guesses = guesses.get(this.row)?.list ?? [];
    const stated = this.known?.words ?? [], names = list => list.map(({word}) => word);
    const words = new Set([
      ...held ? names(this.chips) : [], ...names(stated.filter(({present}) => present)),
      ...this.word ? [] : [...names(stated), ...names(this.guesses)],
    ]);
    words.delete(this.word);
    const bare = word => held ? this.chips.some(chip => chip.word == word && chip.p === undefined) : this.stated(word);
    this.chips = [...words].map(word => ({...this.chipOf(word), ...bare(word) && {p: undefined}}));
  }

  chipOf(word) {
    const stated = this.stated(word), p = this.guesses.find(guess => guess.word == word)?.p;
    if (stated?.present) return {word, p, kind: stated.origin == "model" ? "accepted" : "tag"};
    if (stated) return {word, p, kind: "rejected"};
    return {word, p, kind: p >= likely && (this.touched || !this.known?.described) ? "likely" : "guess"};
  }

  // answer is what the user has said of the word in question: "yes", "no", or nothing yet.
  get answer() {
    const stated = this.stated(this.word);
    if (stated?.origin == "user" && (stated.settled || this.kind != "wrong")) return stated.present ? "yes" : "no";
  }

  paint(element, {cursor, selected, large}) {
    const known = this.known, picture = element.querySelector("img");
    element.className = ["card", cursor && "cursor", this.word && "asked", this.answer,
      saving.has(this.row) && "saving"]
      .filter(Boolean).join(" ");
    element.setAttribute("aria-selected", selected);
    if (!known) return;
    const source = `photo/${this.row}/${known.hash}${large ? "?large" : ""}`;
    if (picture.getAttribute("src") != source) picture.src = source;
    // Buttons that are made afresh between a press and its release would lose the click.
    const look = JSON.stringify([this.row, this.word, this.chips, this.guesses, known.described, known.split]);
    if (element.look == look) return;
    element.look = look;
    element.lastElementChild.replaceChildren(this.caption(), ...this.word ? [this.question()] : [], this.chipRow());
  }

  caption() {
    const {id, split, described} = this.known;
    return make("div", {class: "caption"}, make("span", {title: id}, id.split("/").at(-1)),
      split == "test" ? make("span", {}, "test") : null,
      described && !this.word ? make("span", {class: "done"}, "✓ tagged") : null,
      button({title: "Type a tag"}, "+ tag"));
  }

  question() {
    const doubt = {wrong: "tagged", missing: "not tagged"}[this.kind];
    return make("div", {class: "question"}, make("b", {title: this.word}, this.word + "?"),
      make("small", {}, [percent(this.chipOf(this.word).p), doubt].filter(Boolean).join(", ")),
      button({"data-answer": "yes"}, "Yes"), button({"data-answer": "no"}, "No"));
  }

  chipRow() {
    const chips = this.chips.map(({word, p, kind}, i) => make("span", {class: "chip " + kind, "data-word": word},
      i < 9 ? make("i", {}, String(i + 1)) : null,
      button({title: kind == "tag" ? "Take back" : "Confirm"},
        make("span", {}, word), p === undefined ? null : make("small", {}, percent(p))),
      button({"data-reject": "", title: "Reject", "aria-label": "Reject " + word}, "×")));
    return make("div", {class: "chips"}, ...chips);
  }
}

const button = (attributes, ...children) => make("button", {tabindex: -1, ...attributes}, ...children);

const percent = p => p === undefined ? "" : Math.min(99, Math.round(100 * p)) + "%";

export function emptyCard(place) {
  const picture = make("img", {alt: "", draggable: false, decoding: "async"});
  picture.onerror = () => picture.alt = "This photo has moved or changed since it was loaded.";
  return make("div", {class: "card", role: "option", "data-place": place},
      make("div", {class: "frame"}, picture), make("div"));
}
