// Keeps one request in flight. Whatever the visitor does meanwhile is merged, and goes once the reply is painted.

const LATE_MS = 600
// A page in the background gets no animation frames.
const UNPAINTED_MS = 1000

function afterPaint(callback) {
  const fallback = setTimeout(() => { cancelAnimationFrame(frame); callback() }, document.hidden ? 0 : UNPAINTED_MS)
  const frame = requestAnimationFrame(() => { clearTimeout(fallback); setTimeout(callback) })
}

export class Gate {
  #transmit = null
  #waiting = []
  #wantsNews = false
  #inFlight = null
  #painting = false
  #count = 0
  #lateTimer = null
  #onLate
  #pauseTimer = null
  // For how many milliseconds after the last step the waiting ones may stay here, because the page has shown them.
  patience = () => 0

  // `onLate` is told whether the visitor's steps have gone unanswered for long.
  constructor(onLate) {
    this.#onLate = onLate
  }

  // Until this is called, steps only collect.
  connect(transmit) {
    this.#transmit = transmit
    this.#advance()
  }

  // The next session starts from the last reply, so what has not been answered is still to do.
  disconnect() {
    this.#waiting.unshift(...this.#inFlight?.steps ?? [])
    this.#transmit = this.#inFlight = null
  }

  // A step is {set: {name: text}}, {open: query} or {action: name}.
  submit(step) {
    const last = this.#waiting.at(-1)
    if (step.set && last?.set) {
      // Deleting first keeps the settings in the order in which they were last touched.
      for (const name in step.set) delete last.set[name]
      Object.assign(last.set, step.set)
    } else {
      this.#waiting.push(structuredClone(step))
    }
    const pause = this.patience()
    clearTimeout(this.#pauseTimer)
    if (pause) this.#pauseTimer = setTimeout(() => this.#endPause(), pause)
    else this.#endPause()
  }

  askForNews() {
    this.#wantsNews = true
    this.#endPause()
  }

  #endPause() {
    clearTimeout(this.#pauseTimer)
    this.#pauseTimer = null
    if (this.#waiting.length) this.#watchForDelay()
    this.#advance()
  }

  acknowledge(id) {
    if (!this.#inFlight || id !== this.#inFlight.id) return
    this.#inFlight = null
    clearTimeout(this.#lateTimer)
    this.#lateTimer = null
    this.#onLate(false)
    if (this.#waiting.length && !this.#pauseTimer) this.#watchForDelay()
    this.#painting = true
    afterPaint(() => { this.#painting = false; this.#advance() })
  }

  get idle() {
    return Boolean(this.#transmit) && !this.#inFlight && !this.#painting && !this.#waiting.length
  }

  // The settings that the server has not yet confirmed.
  get unconfirmed() {
    const steps = this.#unanswered
    return Object.assign({}, ...steps.slice(steps.findLastIndex(step => "open" in step) + 1).map(step => step.set))
  }

  // The query of a link that is still to be opened, if there is one.
  get opening() {
    return this.#unanswered.findLast(step => "open" in step)?.open
  }

  // The id of the request in flight.
  get awaited() {
    return this.#inFlight?.id
  }

  // Whether no unanswered step does more than change this setting.
  setsOnly(name) {
    return this.#unanswered.every(step => step.set && Object.keys(step.set).every(other => other == name))
  }

  get #unanswered() {
    return [...this.#inFlight?.steps ?? [], ...this.#waiting]
  }

  #watchForDelay() {
    this.#lateTimer ??= setTimeout(() => this.#onLate(true), LATE_MS)
  }

  #advance() {
    if (!this.#transmit || this.#inFlight || this.#painting || this.#pauseTimer || !(this.#waiting.length || this.#wantsNews)) return
    this.#wantsNews = false
    this.#inFlight = {id: ++this.#count, steps: this.#waiting.splice(0)}
    this.#transmit(this.#inFlight)
  }
}
