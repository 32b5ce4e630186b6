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

// A state is a `recording`, the `values` of all settings, and `notices` of what is not as it was asked for.
export class States {
  #file
  #recordings
  #usual

  constructor(file, recordings) {
    this.#file = file
    this.#recordings = recordings
    this.#usual = Object.fromEntries(Object.entries(file.settings).map(([name, { usual }]) => [name, usual]))
  }

  // Of these values, those that can change in this state, each at its nearest stop.
  onStops({ recording, values }, wanted) {
    const pairs = Object.entries(wanted).flatMap(([name, text]) => {
      if (!(name in recording.stops || name in recording.fixed)) return [[name, text]]
      if (!(name in recording.stops)) return []
      return [[name, this.#nearestStop(recording, name, this.#accepted(name, text) ?? values[name], values[name])]]
    })
    return Object.fromEntries(pairs)
  }

  canSet(state, wanted) {
    const changes = this.onStops(state, wanted)
    const given = { ...state.recording.fixed, ...changes }
    const isGiven = ([name, text]) => name in given && meaning(name, given[name]) === meaning(name, text)
    return Object.keys(changes).length > 0 && Object.entries(wanted).every(isGiven)
  }

  moved(state, wanted) {
    return { ...state, values: { ...state.values, ...this.onStops(state, wanted) }, notices: [] }
  }

  // After a press of Run, if the file has that run.
  launched(state) {
    const recording = this.#recordings.find((other) => other.launched && other.has(state.values))
    return { ...state, recording: recording ?? state.recording, notices: [] }
  }

  open(query, theme) {
    const texts = new Map([...new URLSearchParams(query)].map(([name, text]) => [name.toLowerCase(), text]))
    const p = readNumber(texts.get("norm") ?? "")
    if (p === 0 || p === 1) texts.set("norm", `L${p}`)
    else if (p > 0 && p < 1) texts.set("norm", "Lp").set("p", String(p))
    const asked = theme ? { theme } : {}
    const refusals = []
    for (const [name, text] of texts) {
      const accepted = this.#accepted(name, text)
      if (accepted !== undefined) asked[name] = accepted
      else if (!this.#file.foreignPrefixes.some((prefix) => name.startsWith(prefix))) {
        refusals.push(`Not applied: ${this.#reason(name, text)}.`)
      }
    }
    const start = this.#start(asked)
    // Another recording takes the place of the link's own only if it has all that is asked for.
    const [own, ...others] = [start.recording, ...this.#recordings].map((recording) =>
      this.#nearest(recording, { ...start.values, ...asked }, start.values),
    )
    const state = [own, ...others].find(({ notices }) => !notices.length) ?? own
    const notices = [...refusals, ...state.notices]
    const more = notices.splice(MOST_NOTICES).length
    return { ...state, notices: more ? [...notices, `${more} more values were not applied.`] : notices }
  }

  // Always with the settings that the plots `read`, so that the same query opens the served app alike.
  query({ values }, read) {
    const start = this.#start(values).values
    const isNeeded = ([name, text]) =>
      (text && read.includes(name)) || text !== start[name] || text !== this.#usual[name]
    return String(new URLSearchParams(Object.entries(values).filter(isNeeded))).replaceAll("%2C", ",")
  }

  // The state of a tour's step, or the one that the file opens with.
  #start({ tour, answer = "hidden" }) {
    const { recording, values } = this.#file.starts[`${tour} ${answer}`] ?? this.#file.starts[""]
    return { recording: this.#recordings[recording], values: { ...this.#usual, ...values } }
  }

  #nearestStop(recording, name, text, fallback) {
    const stops = recording.stops[name] ?? [recording.fixed[name]]
    const wanted = meaning(name, text)
    const same = stops.find((stop) => meaning(name, stop) === wanted)
    if (same !== undefined) return same
    const numbers = stops.filter((stop) => !Number.isNaN(toNumber(stop)))
    if (typeof wanted === "number" && numbers.length) return numbers[nearestIndex(numbers.map(toNumber), wanted)]
    return [name === "norm" && this.#file.standIns[wanted], fallback].find((text) => stops.includes(text)) ?? stops[0]
  }

  #nearest(recording, wanted, start) {
    const values = { ...wanted }
    const notices = []
    for (const name of Object.keys({ ...recording.stops, ...recording.fixed })) {
      values[name] = this.#nearestStop(recording, name, wanted[name], start[name])
      if (meaning(name, values[name]) === meaning(name, wanted[name])) continue
      const { title, options } = this.#file.settings[name]
      const [asked, given] = [wanted[name], values[name]].map((text) => options[text] ?? text)
      const instead = given ? `so it shows the nearest that it has, ${quoted(given)}` : "so it is left out"
      notices.push(`${title}: this file does not have ${quoted(asked)} here, ${instead}.`)
    }
    return { recording, values, notices }
  }

  // A link's text as the file spells it, or undefined if it cannot be used.
  #accepted(name, text) {
    if (!Object.hasOwn(this.#usual, name)) return undefined
    const { title, options, isNumber } = this.#file.settings[name]
    // On Plan, 5 and 5% are the same.
    const plain = title.endsWith("(%)") ? text.replace("%", "") : text
    const wanted = meaning(name, plain)
    if (name === "tour") return wanted === 0 || `${wanted} hidden` in this.#file.starts ? String(wanted) : undefined
    const option = [this.#usual[name], ...Object.keys(options)].find((option) => meaning(name, option) === wanted)
    if (option !== undefined) return option
    if (isNumber) return typeof wanted === "number" ? plain : undefined
    // These hold lists.
    return name === "methods" || (["teacher", "pin"].includes(name) && /\d/.test(text)) ? text : undefined
  }

  #reason(name, text) {
    if (!Object.hasOwn(this.#usual, name)) return `there is no setting called ${quoted(name)}`
    return name === "tour"
      ? `this file does not have step ${quoted(text)} of the tour`
      : `${name} cannot be ${quoted(text)}`
  }
}
