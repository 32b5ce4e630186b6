// The page as a view of the state. It knows nothing of where the replies come from.

import {Card, setHidden} from "lab/card.js"
import {bindControls, holds} from "lab/controls.js"
import {bindEnlarging} from "lab/enlarging.js"
import {keepFocus} from "lab/focus.js"
import {Gate} from "lab/gate.js"
import {Player} from "lab/play.js"
import {bindPrinting} from "lab/printing.js"

// Well within what the server takes in one message.
const LONGEST_STEP = 100_000

export const all = selector => [...document.querySelectorAll(selector)]

export function on(selector, type, listener) {
  all(selector).forEach(element => element.addEventListener(type, event => listener(element, event)))
}

function setBusy(element, isBusy) {
  if (element.hasAttribute("aria-busy") != isBusy) isBusy ? element.setAttribute("aria-busy", "true") : element.removeAttribute("aria-busy")
}

// Dispatches "shown" whenever the values in view may have changed.
export class Page extends EventTarget {
  gate = new Gate(isLate => this.markOutdated("late", isLate))
  values = {}
  // Whether the server is still working on something for this page.
  pending = false
  #confirmed = {}
  #inView = {}
  // Elements by the name of the value that they test, and of the text that they hold.
  #conditional
  #texts = Map.groupBy(all("[data-text]"), ({dataset}) => dataset.text)
  #doubts = new Set()
  #darkness = matchMedia("(prefers-color-scheme: dark)")
  #prefersDark

  constructor(prefersDark) {
    super()
    this.#prefersDark = prefersDark ?? (() => this.#darkness.matches)
    const {view, bounds} = JSON.parse(document.getElementById("opening").textContent)
    this.bounds = bounds
    this.cards = Object.fromEntries(all("[data-plot]").map(element => [element.dataset.plot, new Card(element, this)]))
    this.player = new Player(this)
    this.showControls = bindControls(values => this.set(values))
    this.#conditional = Map.groupBy(all("[data-when], [data-pressed-when]"), ({dataset}) => (dataset.when ?? dataset.pressedWhen).match(/\w+/)[0])
    this.#listen()
    bindEnlarging(this)
    keepFocus(this)
    bindPrinting(Object.values(this.cards))
    this.receive(view)
  }

  // What the visitor does by hand, which also ends a sweep.
  set(values) {
    this.player.stop()
    this.request({set: values})
  }

  request(step, keepsNotices = false) {
    const fits = JSON.stringify(step).length <= LONGEST_STEP
    if (!keepsNotices) this.notify(fits ? [] : [`That text is too long: the limit is ${LONGEST_STEP.toLocaleString("en")} characters.`])
    if (fits) this.gate.submit(step)
    this.#show()
  }

  receive(reply) {
    this.gate.acknowledge(reply.id)
    if (reply.notices?.length) this.notify(reply.notices)
    if (!reply.values) return
    this.#confirmed = {...this.#confirmed, ...reply.values}
    this.link = reply.link
    for (const [name, html] of this.#news("", reply.texts)) {
      this.#texts.get(name)?.forEach(element => element.innerHTML = html)
    }
    this.#show()
    for (const [name, change] of Object.entries(reply.plots)) {
      this.cards[name].show({...change, layers: Object.fromEntries(this.#news(name, change.layers))})
    }
    this.#markPending(reply.pending)
  }

  // The texts, or a plot's layers, that are not the very ones in view. A recording gives them all for each state.
  #news(plot, parts) {
    const inView = this.#inView[plot] ??= {}, news = Object.entries(parts).filter(([name, part]) => inView[name] !== part)
    Object.assign(inView, parts)
    return news
  }

  // While any cause lasts, every number and plot looks out of date.
  markOutdated(cause, lasts) {
    this.#doubts[lasts ? "add" : "delete"](cause)
    setBusy(document.querySelector("main"), this.#doubts.size > 0)
  }

  #markPending({plots = [], texts = [], more = false} = {}) {
    this.pending = plots.length > 0 || texts.length > 0 || more
    for (const [name, card] of Object.entries(this.cards)) setBusy(card.element, plots.includes(name))
    this.#texts.forEach((elements, name) => elements.forEach(element => setBusy(element, texts.includes(name))))
  }

  notify(messages) {
    const notices = document.getElementById("notices")
    if (notices.hidden && !messages.length) return
    notices.firstChild.replaceChildren(...messages.map(textContent => Object.assign(document.createElement("li"), {textContent})))
    notices.hidden = !messages.length
  }

  #show() {
    const former = this.values, isFirst = !("tab" in former)
    this.values = {...this.#confirmed, ...this.gate.unconfirmed}
    this.showControls(this.values)
    for (const [name, elements] of this.#conditional) {
      for (const element of isFirst || this.values[name] !== former[name] ? elements : []) {
        const {when, pressedWhen} = element.dataset
        if (when) setHidden(element, !holds(when, this.values))
        else element.setAttribute("aria-pressed", holds(pressedWhen, this.values))
      }
    }
    const theme = this.values.theme == "auto" ? (this.#prefersDark() ? "dark" : "light") : this.values.theme
    const cards = Object.values(this.cards), root = document.documentElement
    if (root.dataset.theme != theme) {
      root.dataset.theme = theme
      cards.forEach(card => card.recolor())
    }
    cards.forEach(card => card.placeHandles())
    this.dispatchEvent(new Event("shown"))
  }

  #listen() {
    this.#darkness.addEventListener("change", () => this.#show())
    on("#theme", "click", () => this.request({set: {theme: document.documentElement.dataset.theme == "dark" ? "light" : "dark"}}))
    on("#notices button", "click", () => this.notify([]))
    on("[data-dialog]", "click", button => document.getElementById(button.dataset.dialog).showModal())
    on("dialog", "click", (dialog, event) => {
      const {left, right, top, bottom} = dialog.getBoundingClientRect(), {clientX: x, clientY: y} = event
      if (event.target == dialog && (x < left || x > right || y < top || y > bottom)) dialog.close()
    })
    on("[data-set]", "click", button => {
      const {set, unset = set} = button.dataset
      this.set(Object.fromEntries(new URLSearchParams(button.getAttribute("aria-pressed") == "true" ? unset : set)))
    })
    on("[data-reveals]", "click", button => this.cards[button.dataset.reveals].element.scrollIntoView({block: "nearest"}))
    on("[data-action]", "click", button => {
      const {action, format} = button.dataset
      if (action == "reset") {
        this.player.stop()
        Object.values(this.cards).forEach(card => card.unzoom())
      }
      const plot = button.closest("[data-plot]")?.dataset.plot
      this.request(format ? {action, format, plot, zoom: this.cards[plot].zoom} : {action})
    })
    const closeMenus = except => all("details.menu[open]").forEach(menu => menu.open = menu == except)
    document.addEventListener("click", event => closeMenus(event.target.closest("summary")?.parentElement))
    document.addEventListener("keydown", event => event.key == "Escape" && closeMenus())
  }
}
