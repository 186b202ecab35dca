// What the page knows of the session. The shell has the last word: an edit shows at once, and is then
// replaced by its answer.
import {say} from "./dom.js";

export const session = {version: "", images: "", words: [], edits: 0};
export const cards = new Map(); // by row
export const guesses = new Map(); // by row
export const saving = new Map(); // by row, the edits that the shell has yet to journal

// Its events are "cards", "state", and "images" once rows mean other photos.
export const changes = new EventTarget();
const tell = name => changes.dispatchEvent(new Event(name));

const gone = "egsh does not answer. If it was killed, start it again and restore; then run review.";

export async function ask(path, query = {}, options = {}) {
  const parameters = new URLSearchParams(query);
  if (path != "state") parameters.set("images", session.images);
  const response = await fetch(`${path}?${parameters}`, options).catch(error => {
    throw error.name == "AbortError" ? error : new Error(gone);
  });
  const answer = await response.json().catch(() => ({error: gone}));
  if (answer.error) throw new Error(answer.error);
  return answer;
}

// oneAtATime returns a function that runs a task now, or once more after the run that is under way.
function oneAtATime(task) {
  let running = false, again = false;
  return async () => {
    if ((again = running)) return;
    running = true;
    do {
      again = false;
      await task().catch(error => say(error.message, true));
    } while (again);
    running = false;
  };
}

let answered = true;
export const poll = oneAtATime(async () => {
  const was = answered;
  answered = false;
  const now = await ask("state", {version: session.version});
  answered = true;
  if (!was) say("");
  session.awaited = now.awaited;
  if (now.version != session.version) {
    const moved = now.images != session.images;
    Object.assign(session, {words: []}, now);
    if (moved) [cards, guesses].forEach(known => known.clear());
    tell(moved ? "images" : "cards");
    refresh();
  }
  tell("state");
});

let wanted = {rows: [], words: []};

// want names the rows on the screen, and the words whose probability they must come with.
export function want(rows, words) {
  wanted = {rows: [...new Set(rows)], words: [...new Set(words)]};
  refresh();
}

function refresh() {
  fetchCards();
  fetchGuesses();
}

const stale = known => wanted.rows.filter(row => known.get(row)?.version != session.version).slice(0, 1000);

const fetchCards = oneAtATime(async () => {
  const rows = stale(cards), {version, images} = session, before = rows.map(row => cards.get(row));
  if (rows.length == 0) return;
  const answer = await ask("cards", {rows});
  answer.forEach((card, i) => {
    const editedSince = saving.has(card.row) || cards.get(card.row) != before[i];
    if (images == session.images && !editedSince) cards.set(card.row, {...card, version});
  });
  tell("cards");
});

const fetchGuesses = oneAtATime(async () => {
  const rows = stale(guesses), {version, images} = session;
  if (rows.length == 0) return;
  const query = [["rows", rows], ...wanted.words.map(word => ["word", word])];
  const answer = await ask("guesses", query);
  if (images != session.images) return;
  for (const row of rows) guesses.set(row, {version, list: answer.guesses[row] ?? []});
  session.noGuesses = answer.problem;
  tell("cards");
  tell("state");
});

let queue = Promise.resolve();
export let unsent = 0;

// send runs a command after those before it, and returns its outcome, or nothing if it failed.
function send(path, body, rows, verb) {
  const count = (row, step) => (saving.get(row) ?? 0) + step, images = session.images;
  for (const row of rows) saving.set(row, count(row, 1));
  unsent++;
  const slow = setTimeout(() => say("Waiting for the command at the prompt to end…"), 1500);
  return queue = queue.then(async () => {
    let outcome;
    try {
      if (images != session.images) throw new Error("the shell has moved to other images");
      outcome = await ask(path, {}, {method: "POST", body: JSON.stringify(body)});
      say([verb + outcome.command, ...outcome.notes ?? []].join(" · "));
    } catch (error) {
      say("Not saved: " + error.message, true);
    }
    clearTimeout(slow);
    unsent--;
    for (const row of rows) {
      count(row, -1) > 0 ? saving.set(row, count(row, -1)) : saving.delete(row);
      if (!outcome && cards.has(row)) cards.set(row, {...cards.get(row).beforeEdit ?? cards.get(row), version: ""});
    }
    for (const card of outcome?.cards ?? []) if (!saving.has(card.row)) cards.set(card.row, card);
    tell("cards");
    if (outcome) poll();
    return outcome;
  });
}

// tag states words of photos, each given as {row, present, absent}.
export function tag(photos, others) {
  for (const {row, present = [], absent = []} of photos) {
    const card = cards.get(row);
    if (!card) continue;
    const stated = [...present, ...absent].map(word =>
      ({word, present: present.includes(word), origin: "user", settled: true}));
    const words = [...card.words.filter(old => !stated.some(({word}) => word == old.word)), ...stated];
    cards.set(row, {...card, words, described: card.described || others == "absent",
      beforeEdit: card.beforeEdit ?? card});
  }
  const outcome = send("tag", {photos, others}, photos.map(photo => photo.row), "");
  tell("cards");
  return outcome;
}

export const undo = () => send("undo", {}, [], "Undone: ");

// sent waits for the edits that are on their way.
export const sent = () => queue;
