// Which state of an exported file is nearest to the one that a link or a control asks for, and how the two differ.

import { nearestIndex, toNumber } from "lab/controls.js"

const MOST_NOTICES = 6
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/

// As settings/numbers.py reads one, or NaN.
function readNumber(text) {
  const plain = text.trim().toLowerCase().replace("−", "-")
  if (/^(inf|infinity|∞)$/.test(plain)) return Infinity
  if (plain.endsWith("%")) return Number((readNumber(plain.slice(0, -1)) / 100).toPrecision(15))
  const isAmbiguous = /^[1-9]\d{0,2},\d{3}$/.test(plain)
  return !isAmbiguous && DECIMAL.test(plain.replace(",", ".")) ? Number(plain.replace(",", ".")) : NaN
}

// Texts that mean the same come out equal.
function meaning(name, text) {
  const number = name === "teacher" ? NaN : readNumber(text)
  return Number.isNaN(number) ? text.toLowerCase().replaceAll(" ", "") : number
}

const quoted = (text) => `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`

export class States {
  #lecture
  #inputs

  // `start` has every setting of the app. A scene is a tour step's state, which need not lie on the stops.
  constructor(lecture, start) {
    this.#lecture = lecture
    this.#inputs = Object.keys(lecture.titles)
    this.start = start
  }

  nearestStop(name, text) {
    const stops = this.#lecture.stops[name] ?? [this.start[name]]
    const wanted = meaning(name, text)
    const same = stops.find((stop) => meaning(name, stop) === wanted)
    if (same !== undefined) return same
    if (typeof wanted === "number") return stops[nearestIndex(stops.map(toNumber), wanted)]
    return (name === "norm" && this.#lecture.standIns[wanted]) || this.start[name]
  }

  // The `values` to show, the `scene` if they are one's, and a notice for each that is not as `wanted`.
  nearest(wanted) {
    const differs = (values) => (name) => meaning(name, values[name]) !== meaning(name, wanted[name])
    const onStops = Object.fromEntries(this.#inputs.map((name) => [name, this.nearestStop(name, wanted[name])]))
    // A scene comes both with and without the comparisons.
    const valuesOf = (scene) => ({ ...scene.values, compare: onStops.compare })
    const scene = this.#lecture.scenes.find((scene) => !this.#inputs.some(differs(valuesOf(scene))))
    const values = scene ? valuesOf(scene) : onStops
    const notices = this.#inputs.filter(differs(values)).map((name) => {
      const [asked, given] = [wanted, values].map((texts) => this.#lecture.labels[name][texts[name]] ?? texts[name])
      const instead = given ? `so it shows the nearest that it has, ${quoted(given)}` : "so it is left out"
      return `${this.#lecture.titles[name]}: this file does not have ${quoted(asked)} here, ${instead}.`
    })
    return { values: { ...wanted, ...values }, scene, notices }
  }

  open(query, theme) {
    const texts = new Map([...new URLSearchParams(query)].map(([name, text]) => [name.toLowerCase(), text]))
    const p = readNumber(texts.get("norm") ?? "")
    if (p === 0 || p === 1) texts.set("norm", `L${p}`)
    else if (p > 0 && p < 1) texts.set("norm", "Lp").set("p", String(p))
    const asked = { theme }
    const refusals = []
    for (const [name, text] of texts) {
      const accepted = this.#accepted(name, text)
      if (accepted !== undefined) asked[name] = accepted
      else if (!this.#lecture.foreignPrefixes.some((prefix) => name.startsWith(prefix))) {
        refusals.push(`Not applied: ${this.#reason(name, text)}.`)
      }
    }
    const state = this.nearest({ ...this.#base({ ...this.start, ...asked }), ...asked })
    const notices = [...refusals, ...state.notices]
    const more = notices.splice(MOST_NOTICES).length
    return { ...state, notices: more ? [...notices, `${more} more values were not applied.`] : notices }
  }

  // Always with the settings that the file chose, so that the same query opens the served app alike.
  query(values) {
    const base = this.#base(values)
    const isNeeded = (name) =>
      name in this.#lecture.stops || values[name] !== base[name] || values[name] !== this.start[name]
    return String(new URLSearchParams(Object.entries(values).filter(([name]) => isNeeded(name))))
  }

  #base({ tour, answer }) {
    const scene = this.#lecture.scenes.find((scene) => scene.tour === tour && scene.answer === answer)
    return { ...this.start, ...(scene && { ...scene.values, enlarge: scene.enlarge }) }
  }

  // A link's text as the file spells it, or undefined if it cannot be used.
  #accepted(name, text) {
    if (!Object.hasOwn(this.start, name)) return undefined
    const wanted = meaning(name, text)
    const options = {
      theme: ["light", "dark"],
      answer: ["shown"],
      enlarge: this.#lecture.plots,
      tour: this.#lecture.scenes.map(({ tour }) => tour),
    }[name]
    const known = [this.start[name], ...(options ?? Object.keys(this.#lecture.labels[name] ?? {}))]
    const option = known.find((option) => meaning(name, option) === wanted)
    if (option !== undefined || !this.#inputs.includes(name)) return option
    if (name === "teacher" || name === "pin") return /\d/.test(text) ? text : undefined
    return typeof wanted === "number" && name !== "norm" ? text : undefined
  }

  #reason(name, text) {
    if (!Object.hasOwn(this.start, name)) return `there is no setting called ${quoted(name)}`
    if (name === "tour") return `this file does not have step ${quoted(text)} of the tour`
    if (this.#inputs.includes(name) || ["theme", "answer"].includes(name)) return `${name} cannot be ${quoted(text)}`
    return `this file has only Explore, so ${name} cannot be ${quoted(text)}`
  }
}
