// The box in which a tag is typed.
import {$, make, number} from "./dom.js";
import {session} from "./store.js";

const box = $("#entry"), input = $("#entry input"), mostOptions = 7;
let options = [], chosen = 0, give;

// openEntry puts the box under an element's photo. Each word that is entered goes to a function.
export function openEntry(card, entered) {
  const {left, width, bottom} = card.querySelector(".frame").getBoundingClientRect(),
      above = bottom > innerHeight - 260;
  give = entered;
  input.value = "";
  box.hidden = false;
  box.classList.toggle("above", above);
  Object.assign(box.style, {
    left: Math.min(left + (width - box.offsetWidth) / 2, innerWidth - box.offsetWidth) + "px",
    top: above ? "" : bottom + "px", bottom: above ? innerHeight - bottom - 44 + "px" : "",
  });
  input.focus();
  list();
}

// The first option is what was typed, so that Enter never gives a word that the user did not ask for.
function list() {
  const typed = input.value.trim().toLowerCase().replace(/\s+/g, " ");
  const rank = ({word}) => word == typed ? 0 : word.startsWith(typed) ? 1 : 2;
  options = session.words.filter(({word}) => word.includes(typed))
    .sort((a, b) => rank(a) - rank(b) || b.count - a.count).slice(0, mostOptions);
  if (typed && options[0]?.word != typed) options.unshift({word: typed});
  choose(typed ? 0 : -1);
}

const completion = () =>
      options[chosen]?.count === undefined ? options.find(({count}) => count !== undefined) : options[chosen];

function choose(place) {
  chosen = place;
  $("#options").replaceChildren(...options.map((option, i) => {
    const key = i == chosen ? "Enter" : option == completion() ? "Tab" : "";
    const note = [option.count === undefined ? "new word" : number(option.count), key].filter(Boolean).join(" · ");
    const element = make("div", {role: "option", "aria-selected": i == chosen}, option.word, make("small", {}, note));
    element.onmousedown = event => { event.preventDefault(); enter(option); };
    return element;
  }));
}

function enter(option, stayOpen) {
  if (option) give(option.word);
  input.value = "";
  stayOpen ? list() : $("#grid").focus();
}

input.oninput = list;
input.onblur = () => box.hidden = true;
input.onkeydown = event => {
  const action = {
    Enter: () => enter(options[chosen]),
    ",": () => enter(options[chosen], true),
    Tab: () => enter(completion() ?? options[chosen]),
    Escape: () => enter(),
    ArrowDown: () => choose(Math.min(chosen + 1, options.length - 1)),
    ArrowUp: () => choose(Math.max(chosen - 1, 0)),
  }[event.key];
  event.stopPropagation();
  if (action && !event.isComposing) {
    event.preventDefault();
    action();
  }
};
