// The frame of the page: its views, the list of words, and the keys that work everywhere.
import {$, make, number, say} from "./dom.js";
import * as store from "./store.js";
import * as table from "./table.js";

const {session} = store;

// Each view has a title, a hint, what to say when it is empty, the label of its button, and perhaps some filters.
const views = {
  suggest: () => ({
    title: "Suggested", hint: "These would teach the most. Give each all of its tags.",
    empty: "Every photo is tagged. Audit looks for slips.", again: "Next batch",
  }),
  audit: () => ({
    title: "Audit", hint: "Tags that look wrong, then words that look missing. Is the word in the photo?",
    empty: "Nothing looks wrong.", again: "Audit again",
  }),
  word: (word, show) => ({
    title: word, hint: show == "tagged" ? "The least likely come first." : "The likeliest come first.",
    empty: "No photo is left here.", again: "Rank again", shows: {"": "To check", tagged: "Tagged"},
  }),
  search: text => ({title: `“${text}”`, empty: "That is no word of these photos, nor part of a name.",
      again: "Rank again"}),
  table: name => ({title: name, empty: "That table has none of these photos.", again: "Refresh"}),
  all: () => ({
    title: "All photos", empty: "No photo is of that kind.", again: "Refresh",
    shows: {"": "All", untagged: "Untagged", guessed: "With accepted guesses", tagged: "Tagged"},
  }),
};

const place = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

const link = (to, current, ...children) =>
  make("a", {href: "#" + new URLSearchParams(to), ...current && {"aria-current": "page"}}, ...children);

let opening;

async function open() {
  const here = place(), name = Object.hasOwn(views, here.view) ? here.view : "all",
      view = views[name](here.q ?? "", here.show);
  opening?.abort();
  const {signal} = opening = new AbortController();
  for (const tab of document.querySelectorAll("[data-view]"))
      tab.toggleAttribute("aria-current", tab.dataset.view == name);
  $("#title").textContent = view.title;
  $("#hint").textContent = "";
  $("#again").textContent = view.again;
  $("#shows").replaceChildren(...Object.entries(view.shows ?? {}).map(([show, label]) =>
    link({...here, show}, show == (here.show ?? ""), label)));
  $("#grid").focus();
  listWords();
  table.show({rows: []});
  tellEmpty("Working…");
  try {
    await store.sent();
    const list = await store.ask("list", {...here, view: name}, {signal}), count = list.rows.length;
    table.show(list, name == "suggest" ? open : undefined);
    $("#hint").textContent = `${number(count)} ${count == 1 ? "photo" : "photos"}. ${view.hint ?? ""}`;
    $("#keys-photo").hidden = !($("#keys-question").hidden = !list.words);
    tellEmpty(count == 0 ? view.empty : "");
  } catch (error) {
    if (!signal.aborted) tellEmpty(error.message);
  }
}

function tellEmpty(text) {
  $("#empty").textContent = text;
  $("#empty").hidden = !text;
}

const mostWords = 400;

function listWords() {
  const part = $("#filter").value.trim().toLowerCase(), {view, q} = place();
  const found = session.words.filter(({word}) => word.includes(part)).sort((a, b) => b.count - a.count);
  const links = found.slice(0, mostWords).sort((a, b) => a.word.localeCompare(b.word)).map(({word, count}) =>
    link({view: "word", q: word}, view == "word" && q == word, make("span", {}, word), number(count)));
  if (found.length > mostWords) links.push(make("p", {}, `and ${number(found.length - mostWords)} rarer words`));
  if (session.words.length == 0) links.push(make("p", {}, "No words yet. Type one on a photo."));
  $("#words").replaceChildren(...links);
}

let listed;

function showState() {
  document.title = `${session.name} · egsh review`;
  $("#name").textContent = session.name;
  $("#progress").textContent = `${number(session.tagged)} of ${number(session.photos)} tagged` +
    (session.guessed ? `, ${number(session.guessed)} guessed` : "") + (session.noGuesses ? " · no guesses yet" : "");
  $("#progress").title = session.noGuesses ?? "";
  $("#undo").disabled = session.edits == 0;
  $("#finish").hidden = !session.awaited;
  if (listed != session.words) listWords();
  listed = session.words;
}

async function undo() {
  const outcome = await store.undo();
  table.moveToRow(outcome?.cards[0]?.row);
}

const polling = setInterval(() => document.hidden || store.poll(), 1000);

async function finish() {
  await store.sent();
  await store.ask("finish", {}, {method: "POST"});
  clearInterval(polling);
  document.body.replaceChildren(make("p", {id: "empty"}, "The script goes on, and this page can be closed."));
}

addEventListener("keydown", event => {
  const inControl = event.target.closest("input, dialog") ||
      ["Enter", " "].includes(event.key) && event.target.closest("a, button");
  const commanded = event.ctrlKey && !event.altKey || event.metaKey; // Ctrl with Alt is AltGr, which types letters.
  if (event.key == "Escape" && event.target.matches("input")) $("#grid").focus();
  if (inControl || event.altKey && event.key.startsWith("Arrow")) return;
  const anywhere = {"/": () => $("#search input").select(), "?": () => $("#help").showModal(), ".": open};
  const action = commanded ? event.key == "z" && undo : anywhere[event.key];
  if (action) action();
  if (action || !commanded && table.press(event)) event.preventDefault();
});
addEventListener("hashchange", open);
addEventListener("beforeunload", event => store.unsent > 0 && event.preventDefault());
store.changes.addEventListener("images", open);
store.changes.addEventListener("state", showState);
$("#search").onsubmit = event => {
  event.preventDefault();
  const q = $("#search input").value.trim();
  location.hash = new URLSearchParams(q ? {view: "search", q} : {view: "all"});
  $("#grid").focus();
};
$("#filter").oninput = listWords;
$("#filter").onkeydown = event => event.key == "Enter" && $("#words a")?.click();
$("#again").onclick = open;
$("#undo").onclick = () => { $("#grid").focus(); undo(); };
$("#finish").onclick = () => finish().catch(error => say(error.message, true));
$("#show-help").onclick = () => $("#help").showModal();
$("#help").onclose = () => $("#grid").focus();
store.poll();
