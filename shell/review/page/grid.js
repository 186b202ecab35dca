const gap = 10;
const belowPhoto = 112;
// Browsers cannot scroll a sheet much taller than this, so a longer list scrolls faster than its bar.
const tallestSheet = 15e6;

// A Grid holds elements only for the places near the screen, however long its list.
export class Grid {
  count = 0;
  cardWidth = 250;
  elements = new Map(); // by place

  // create makes the element of a place, and moved is called once others have come into view.
  constructor(scroller, create, moved) {
    Object.assign(this, {scroller, sheet: scroller.firstElementChild, create, moved});
    scroller.addEventListener("scroll", () => this.draw(), {passive: true});
    new ResizeObserver(() => this.layOut()).observe(scroller);
  }

  reset(count) {
    for (const place of this.elements.keys()) this.drop(place);
    this.count = count;
    this.scroller.scrollTop = 0;
    this.layOut();
  }

  layOut() {
    const room = this.scroller.clientWidth - gap;
    this.columns = Math.max(1, Math.round(room / (this.cardWidth + gap)));
    this.across = Math.floor(room / this.columns);
    this.down = Math.round((this.across - gap) * 0.72) + belowPhoto + gap;
    const height = Math.ceil(this.count / this.columns) * this.down, screen = this.scroller.clientHeight;
    this.sheet.style.height = Math.min(height, tallestSheet) + "px";
    this.speed = height > tallestSheet ? (height - screen) / (tallestSheet - screen) : 1;
    this.draw();
  }

  draw() {
    const {scrollTop, clientHeight} = this.scroller, top = scrollTop * this.speed;
    const first = Math.max(0, Math.floor(top / this.down) - 1) * this.columns;
    const end = Math.min(this.count, (Math.ceil((top + clientHeight) / this.down) + 1) * this.columns);
    for (const place of this.elements.keys()) if (place < first || place >= end) this.drop(place);
    let grew = false;
    for (let place = first; place < end; place++) {
      if (!this.elements.has(place)) {
        this.elements.set(place, this.sheet.appendChild(this.create(place)));
        grew = true;
      }
      Object.assign(this.elements.get(place).style, {
        left: gap + (place % this.columns) * this.across + "px", width: this.across - gap + "px",
        top: this.topOf(place) - top + scrollTop + "px", height: this.down - gap + "px",
      });
    }
    if (grew) this.moved();
  }

  drop(place) {
    const element = this.elements.get(place);
    element.querySelector("img").removeAttribute("src"); // That calls off a photo still on its way.
    element.remove();
    this.elements.delete(place);
  }

  topOf(place) { return Math.floor(place / this.columns) * this.down; }

  get screenful() { return Math.max(1, Math.floor(this.scroller.clientHeight / this.down)) * this.columns; }

  reveal(place) {
    const top = this.scroller.scrollTop * this.speed, wanted = this.topOf(place);
    const nearest = Math.min(wanted, Math.max(top, wanted + this.down - this.scroller.clientHeight));
    this.scroller.scrollTop = nearest / this.speed;
    this.draw();
  }
}
