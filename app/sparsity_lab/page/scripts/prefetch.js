// Fetches the recording of α around the visitor's hand, and paints from it while the server catches up.
// server/recorder.py is the other end.

import { nearestIndex, toNumber } from "lab/controls.js"
import { on } from "lab/page.js"
import { unpack } from "lab/recordings.js"

// A piece has every fourth stop of a stretch. A quick hand skips most stops, so it needs only the first two pieces.
const STRETCH = 48
const PHASES = [0, 2, 1, 3]
const MOST_ASKED = 2
// Within how many stops a stretch must come to be fetched: when a pointer rests on a control, and once α moves.
const REACH_OF_A_HOVER = 1
const REACH_OF_A_MOVE = STRETCH
const HOVER_MS = 80
// How long the server is left unasked after a move: if the very stop was recorded, and if only one on the way to it.
const PAUSE_MS = 300
const PAUSE_IF_SHORT_MS = 120
const CONTROLS = "[data-setting=alpha] [type=range], .handle[data-x=alpha], [data-play]"

const areEqual = (one = [], other = []) =>
  one.length === other.length && one.every((value, at) => Object.is(value, other[at]))

export class Prefetch {
  // Whether the server may hear of moves late.
  mayPause = true
  #page
  #send
  #stops
  #numbers
  // The server's name for all the other settings. Every piece in hand was made under it.
  #key = ""
  // By stop.
  #recordings = new Map()
  // The first stops of the pieces that have been asked for, and of those that are still on their way.
  #asked = new Set()
  #awaited = new Set()
  #reach = 0
  #alpha
  // By how many stops it moved last.
  #step = 0
  // All that the server has sent, since a reply has only the changes and a recording may have painted over the rest.
  #served = { values: {}, texts: {}, plots: {} }
  // The recorded state in view, if it is one.
  #painted = null
  // The request that was on its way when that was painted. Its reply is older than what is in view.
  #overtaken = null

  constructor(page, send) {
    this.#page = page
    this.#send = send
    this.#stops = document.querySelector("[data-setting=alpha]")?.dataset.stops.split(" ") ?? []
    this.#numbers = this.#stops.map(toNumber)
    this.#alpha = page.values.alpha
    this.#note(JSON.parse(document.getElementById("opening").textContent).view)
    page.gate.patience = () => {
      const { alpha } = page.gate.unconfirmed
      const stop = this.mayPause && alpha && this.#lastRecordedOnTheWayTo(alpha)
      return stop ? (stop === alpha ? PAUSE_MS : PAUSE_IF_SHORT_MS) : 0
    }
    page.addEventListener("shown", () => this.#follow())
    on(CONTROLS, "pointerenter", (control) => setTimeout(() => control.matches(":hover") && this.#begin(), HOVER_MS))
    for (const type of ["pointerdown", "keydown", "click"]) {
      on(CONTROLS, type, (_, { key }) => key !== "Tab" && this.#begin())
    }
  }

  // A new session knows nothing of what was asked of the last.
  askAgain() {
    for (const piece of this.#awaited) this.#asked.delete(piece)
    this.#awaited.clear()
    this.#fetch()
  }

  // Takes a reply in place of the page.
  receive(reply) {
    if (!reply.values) return this.#page.receive(reply)
    const key = this.#key
    this.#note(reply)
    if (!this.#painted) return this.#page.receive(reply)
    if (reply.id !== this.#overtaken || key !== this.#key) this.#painted = this.#stateAt(this.#served.values.alpha)
    this.#page.receive({ ...reply, ...this.#merged() })
  }

  // A piece that failed has no pack, and leaves its stops to the server.
  async add({ piece, key, pack }) {
    if (key !== this.#key || !this.#awaited.delete(piece)) return
    this.#fetch()
    const recordings = this.#recordings
    for (const recording of pack ? await unpack(pack) : []) {
      for (const stop of recording.stops.alpha) recordings.set(stop, recording)
    }
  }

  #note({ values, texts, plots, pending, recordable }) {
    if (recordable !== this.#key) {
      this.#key = recordable
      this.#recordings = new Map()
      this.#asked.clear()
      this.#awaited.clear()
      this.#reach = this.#step = 0
    }
    const served = this.#served
    served.pending = pending
    Object.assign(served.values, values)
    Object.assign(served.texts, texts)
    for (const [name, change] of Object.entries(plots)) {
      const former = served.plots[name]
      served.plots[name] = { ...former, ...change, layers: { ...former?.layers, ...change.layers } }
    }
  }

  // None while anything other than α is on its way to the server.
  #lastRecordedOnTheWayTo(alpha) {
    if (!this.#page.gate.setsOnly("alpha")) return null
    if (this.#recordings.has(alpha)) return alpha
    const [from, to] = [this.#alpha, alpha].map(toNumber)
    const isPassed = (stop, at) =>
      this.#recordings.has(stop) && (this.#numbers[at] - from) * (to - this.#numbers[at]) > 0
    return from < to ? this.#stops.findLast(isPassed) : this.#stops.find(isPassed)
  }

  // A layer that is as in the last state is the same object, even from another piece, so the page does not redraw it.
  #stateAt(alpha) {
    const state = this.#recordings.get(alpha)?.stateAt({ alpha })
    for (const [plot, { layers }] of Object.entries(state?.plots ?? {})) {
      for (const [name, last] of Object.entries(this.#painted?.plots[plot]?.layers ?? {})) {
        if (["x", "y", "text"].every((column) => areEqual(last[column], layers[name][column]))) layers[name] = last
      }
    }
    return state
  }

  // What the server has sent, under any recorded state. Nothing of that one is pending.
  #merged() {
    const { values, texts, plots, pending } = this.#served
    const over = this.#painted ?? { values: {}, texts: {}, plots: {} }
    const recorded = Object.entries(over.plots).map(([name, plot]) => [name, { ...plots[name], ...plot }])
    return {
      values: { ...values, ...over.values },
      texts: { ...texts, ...over.texts },
      plots: { ...plots, ...Object.fromEntries(recorded) },
      pending: {
        plots: pending.plots.filter((name) => !(name in over.plots)),
        texts: pending.texts.filter((name) => !(name in over.texts)),
        more: pending.more,
      },
    }
  }

  #follow() {
    const { gate, values, link } = this.#page
    if (this.#alpha === values.alpha) return
    const stop = gate.unconfirmed.alpha && this.#lastRecordedOnTheWayTo(values.alpha)
    this.#step = this.#placeOf(values.alpha) - this.#placeOf(this.#alpha)
    this.#alpha = values.alpha
    this.#reach &&= REACH_OF_A_MOVE
    this.#fetch()
    if (!stop) return
    this.#painted = this.#stateAt(stop)
    this.#overtaken = gate.awaited
    const { plots, ...rest } = this.#merged()
    const moved = Object.keys(this.#painted.plots).map((name) => [name, plots[name]])
    this.#page.receive({ ...rest, plots: Object.fromEntries(moved), link })
  }

  #placeOf(alpha) {
    return nearestIndex(this.#numbers, toNumber(alpha))
  }

  #begin() {
    this.#reach ||= REACH_OF_A_HOVER
    this.#fetch()
  }

  // The nearest stretches first, those ahead of the hand before those behind it, and coarse pieces before fine ones.
  #fetch() {
    // Until the hand moves, room is left for the piece that lies in its way.
    const room = (this.#step ? MOST_ASKED : 1) - this.#awaited.size
    if (!this.#key || !this.#reach || room <= 0 || !this.#page.gate.setsOnly("alpha")) return
    const here = this.#placeOf(this.#alpha)
    const phases = Math.abs(this.#step) > 1 ? PHASES.slice(0, 2) : PHASES
    const wanted = []
    for (let start = 0; start < this.#stops.length; start += STRETCH) {
      const away = Math.min(Math.max(here, start), start + STRETCH - 1) - here
      const distance = Math.abs(away) / (2 * STRETCH) + (away * this.#step < 0 ? PHASES.length : 0)
      for (const [fineness, phase] of Math.abs(away) <= this.#reach ? phases.entries() : []) {
        const stops = this.#stops.slice(start, start + STRETCH).filter((_, at) => at % PHASES.length === phase)
        if (stops.length && !this.#asked.has(stops[0])) wanted.push({ stops, rank: distance + fineness })
      }
    }
    for (const { stops } of wanted.sort((one, other) => one.rank - other.rank).slice(0, room)) {
      this.#asked.add(stops[0])
      this.#awaited.add(stops[0])
      this.#send({ record: stops, key: this.#key })
    }
  }
}
