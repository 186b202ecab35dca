// The light table: a list of photos, the cursor in it, and what clicks and keys say about them.
import {Card, emptyCard} from "./card.js";
import {$} from "./dom.js";
import {openEntry} from "./entry.js";
import {Grid} from "./grid.js";
import * as store from "./store.js";

// glance is how long, in milliseconds, a photo is under the cursor before its guesses must hold still.
const glance = 600;

let list = {rows: []}, made = new Map(), atEnd;
let cursor = 0, anchor = 0, arrived = 0, hovered = -1;
const zoom = $("#zoom"), grid = new Grid($("#grid"), emptyCard, fetchVisible);

// show lays out a list. ended is called when the user moves on from its last photo.
export function show(photos, ended) {
  [list, made, atEnd] = [photos, new Map(), ended];
  [cursor, anchor, arrived] = [0, 0, performance.now()];
  for (const guessed of store.guesses.values()) guessed.version = ""; // They may lack the word now in question.
  grid.reset(list.rows.length);
  enlarge(!zoom.hidden);
}

function cardAt(place) {
  if (!made.has(place)) made.set(place, new Card(list.rows[place], list.words?.[place], list.kinds?.[place]));
  return made.get(place);
}

function fetchVisible() {
  const places = [...grid.elements.keys()];
  store.want(places.map(place => list.rows[place]),
      [...places.flatMap(place => list.words?.[place] ?? []), ...list.sought ?? []]);
  paint();
}

const isSelected = place => place >= Math.min(anchor, cursor) && place <= Math.max(anchor, cursor);

const selection = () =>
      Array.from({length: Math.abs(cursor - anchor) + 1}, (_, i) => cardAt(Math.min(anchor, cursor) + i));

export function paint() {
  for (const [place, element] of grid.elements) {
    const card = cardAt(place), watched = place == cursor && (card.touched || performance.now() - arrived > glance);
    card.update(watched || place == hovered && zoom.hidden);
    card.paint(element, {cursor: place == cursor, selected: isSelected(place)});
  }
  if (!zoom.hidden) cardAt(cursor).paint(zoom.firstElementChild, {cursor: true, selected: true, large: true});
}

function move(place, extend) {
  place = Math.max(0, Math.min(place, list.rows.length - 1));
  if (place != cursor) arrived = performance.now();
  cursor = place;
  if (!extend) anchor = cursor;
  grid.reveal(cursor);
  paint();
}

export function moveToRow(row) {
  if (list.rows.includes(row) && list.rows[cursor] != row) move(list.rows.indexOf(row));
}

function next() {
  const last = Math.max(anchor, cursor);
  move(last + 1);
  if (last + 1 == list.rows.length) atEnd?.();
}

function enlarge(wanted) {
  zoom.hidden = !wanted || list.rows.length == 0;
  zoom.replaceChildren(emptyCard(-1));
  paint();
}

// state gives or refuses one word to the selected photos.
function state(word, present) {
  const photos = selection().map(card => {
    card.touched = true;
    return {row: card.row, [present ? "present" : "absent"]: [word]};
  });
  // One word for a run of photos says nothing of what else is in them.
  store.tag(photos, list.words || photos.length > 1 ? "keep" : "auto");
}

function answer(present) {
  store.tag(selection().map(({row, word}) => ({row, [present ? "present" : "absent"]: [word]})), "keep");
}

// finish confirms the bright guesses of the selected photos, and says that they have no other tags.
function finish(withGuesses) {
  const photos = selection().filter(card => card.known).flatMap(card => {
    const words = (...kinds) => card.chips.filter(({kind}) => kinds.includes(kind)).map(({word}) => word);
    const present = withGuesses ? words("likely", "accepted") : [], absent = withGuesses ? [] : words("accepted");
    const skipped = withGuesses && words("tag").length == 0;
    card.touched = false;
    return present.length + absent.length == 0 && (card.known.described || skipped) ?
      [] : {row: card.row, present, absent};
  });
  if (photos.length > 0) store.tag(photos, "absent");
}

function toggle(chip, reject) {
  if (chip) state(chip.word, !reject && chip.kind != "tag");
}

function type() {
  move(cursor, true);
  openEntry(zoom.hidden ? grid.elements.get(cursor) : zoom.firstElementChild, word => state(word, true));
}

function resize(factor) {
  grid.cardWidth = Math.max(160, Math.min(grid.cardWidth * factor, 640));
  grid.layOut();
  grid.reveal(cursor);
}

// press acts on a key, and reports whether it has used it up.
export function press(event) {
  if (list.rows.length == 0) return false;
  const step = {
    ArrowLeft: -1, ArrowRight: 1, ArrowUp: -grid.columns, ArrowDown: grid.columns,
    PageUp: -grid.screenful, PageDown: grid.screenful, Home: -Infinity, End: Infinity,
  }[event.key];
  const digit = event.code.match(/^Digit([1-9])$/)?.[1] ?? event.key.match(/^[1-9]$/)?.[0];
  const refuses = list.words && ["Backspace", "Delete"].includes(event.key);
  if (step) move(cursor + step, event.shiftKey);
  else if (event.key == " " || event.key == "Escape") enlarge(event.key == " " && zoom.hidden);
  else if (["+", "=", "-"].includes(event.key) && !digit) resize(event.key == "-" ? 0.8 : 1.25);
  else if (event.repeat) return true; // A key that is held down must not judge photos unseen.
  else if (event.key == "Enter" || refuses) {
    if (!cardAt(cursor).known) return true;
    list.words ? answer(!refuses) : finish(!event.shiftKey);
    next();
  } else if (digit) toggle(cardAt(cursor).chips[digit - 1], event.shiftKey);
  else if (event.key == ",") type();
  else {
    if (/^(\p{L}|Process|Dead)$/u.test(event.key)) type(); // The letter then lands in the box.
    return false;
  }
  return true;
}

function click(event) {
  const element = event.target.closest(".card"), button = event.target.closest("button");
  if (!element) return;
  $("#grid").focus({preventScroll: true});
  const place = zoom.hidden ? Number(element.dataset.place) : cursor, word = button?.parentNode.dataset.word;
  if (place != cursor && !(button && isSelected(place)) || !button) {
    [cursor, anchor, arrived] = [place, event.shiftKey ? anchor : place, 0];
  }
  if (button?.dataset.answer) answer(button.dataset.answer == "yes");
  else if (word !== undefined) toggle(cardAt(place).chipOf(word), "reject" in button.dataset);
  else if (button) type();
  else if (event.detail == 2) enlarge(zoom.hidden);
  paint();
}

$("main").addEventListener("click", click);
$("#grid").addEventListener("pointerover", event => {
  const place = Number(event.target.closest(".card")?.dataset.place ?? -1);
  if (place != hovered) {
    hovered = place;
    paint();
  }
});
$("#grid").addEventListener("pointerleave", () => hovered = -1);
store.changes.addEventListener("cards", paint);
