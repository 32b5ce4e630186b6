// Joins the page to its session over a Panel component's messages, and notices silence. server/channel.py is the other end.

import { typesetFormulas } from "lab/formulas.js"
import { noteWhatCanBeLost, reportLoss } from "lab/loss.js"
import { bindNavigation, currentAddress } from "lab/navigation.js"
import { on } from "lab/page.js"
import { bindPlanning } from "lab/planning.js"
import { Prefetch } from "lab/prefetch.js"
import { bindSaving, noteSaved } from "lab/saving.js"
import { offerText, saveFile } from "lab/sharing.js"

const BEAT_MS = 1000
// Counted in heartbeats and not by the clock, so that a page which was asleep or busy does not blame the link.
const BEATS_TO_WARN = 3

export function runScript(src) {
  const script = Object.assign(document.createElement("script"), { src, async: false })
  return new Promise((onload, onerror) => document.head.append(Object.assign(script, { onload, onerror })))
}

// Dispatches "beat" every second.
export class Connection extends EventTarget {
  silentBeats = 0
  // With nothing to wait for, the page asks for a sign of life only once in so many beats.
  beatsAtRest = 1
  #page
  #name
  #addressOfMathJax
  #model = null
  #pieces = ""
  #unaskedBeats = 0

  constructor(page, name, addressOfMathJax) {
    super()
    this.#page = page
    this.#name = name
    this.#addressOfMathJax = addressOfMathJax
    this.prefetch = new Prefetch(page, (message) => this.#send(message))
    bindNavigation(page)
    bindPlanning(page)
    bindSaving(page)
    on("#copy-link", "click", () => offerText("Link", currentAddress(page)))
    typesetFormulas(addressOfMathJax)
    setInterval(() => this.#beat(), BEAT_MS)
  }

  get isAttached() {
    return Boolean(this.#model)
  }

  attach(model) {
    this.detach()
    this.#model = model
    this.silentBeats = 0
    model.on("msg:custom", this.#receive)
    this.#page.gate.connect((request) => this.#send({ ...request, link: this.#page.link ?? "" }))
    this.#page.gate.askForNews()
  }

  detach() {
    this.#send({ leaving: true })
    this.#model?.off("msg:custom", this.#receive)
    this.#model = null
    this.#pieces = ""
    this.#page.gate.disconnect()
  }

  showWhetherLive(isLive) {
    const banner = document.getElementById("offline")
    if (isLive) banner.dataset.wasLive ??= ""
    else this.#page.player.stop()
    if (banner.hidden === isLive) return
    banner.hidden = isLive
    this.#page.markOutdated("silent", !isLive)
  }

  #send(message) {
    this.#model?.send_msg(JSON.stringify({ page: this.#name, ...message }))
    this.#unaskedBeats = 0
  }

  #receive = ([name, piece]) => {
    if (name !== this.#name) return
    this.silentBeats = 0
    this.showWhetherLive(true)
    this.#pieces += piece
    if (!piece.endsWith("\n")) return
    const message = JSON.parse(this.#pieces)
    this.#pieces = ""
    this.#obey(message)
  }

  #obey(message) {
    if (message.joined) this.prefetch.askAgain()
    if (message.joined) return reportLoss(this.#page)
    if (message.piece) return this.prefetch.add(message)
    if (message.news) return this.#page.gate.askForNews()
    this.prefetch.receive(message)
    noteWhatCanBeLost(message)
    typesetFormulas(this.#addressOfMathJax)
    if (message.snippet) offerText("Python", message.snippet)
    if (message.file) saveFile(message.file)
    if (message.file?.name.endsWith(".html")) noteSaved(this.#page)
  }

  #beat() {
    const isAtRest = this.#page.gate.idle && !this.#page.pending && !this.silentBeats
    if (++this.#unaskedBeats < this.beatsAtRest && isAtRest) return
    this.#send({})
    if (++this.silentBeats >= BEATS_TO_WARN) this.showWhetherLive(false)
    this.dispatchEvent(new Event("beat"))
  }
}
