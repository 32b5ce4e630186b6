// The page as an exported file: each request is answered from the recordings that came with it.

import { typesetFormulas } from "lab/formulas.js"
import { freezeControls, prepareControls, stopsAsValues } from "lab/frozen.js"
import { bindNavigation } from "lab/navigation.js"
import { States } from "lab/nearest.js"
import { Page } from "lab/page.js"
import { inflated, unpack } from "lab/recordings.js"
import { bindSlide } from "lab/slide.js"

const held = (id) => document.getElementById(id).textContent

async function addressOf(script) {
  return URL.createObjectURL(new Blob([await inflated(held(script)).blob()], { type: "text/javascript" }))
}

const [contents, recordings, bokeh] = await Promise.all([
  inflated(held("contents")).json(),
  unpack(JSON.parse(held("pack"))),
  addressOf("bokeh"),
])
document.head.append(Object.assign(document.createElement("script"), { src: bokeh }))

const file = { ...contents, ...JSON.parse(held("grammar")) }
const states = new States(file, recordings)
let state = states.open("")
let frozenFor = null

class OfflinePage extends Page {
  // A handle, a click or a typed number can fall between the values that the file has.
  request(step) {
    super.request(step.set ? { set: states.onStops(state, step.set) } : step)
  }
}

const main = document.querySelector("main")
const isSlide = main.matches(".slide")
main.hidden = false
prepareControls()
const page = new OfflinePage()
window.sparsityLab = page

// An arrow key moves a handle by a whole stop, since a few pixels would snap back to where it was.
for (const handle of Object.values(page.cards).flatMap((card) => card.handles)) {
  handle.nudge = ([right, down]) => {
    const [name, way] = right ? [handle.x, right * handle.sign] : [handle.y, -down]
    const stops = state.recording.stops[name] ?? []
    const here = Number(page.values[name])
    const next = way > 0 ? stops.find((stop) => stop > here) : stops.findLast((stop) => stop < here)
    if (next) page.set({ [name]: next })
  }
}
// A typed number that snaps to the stop in view changes nothing, so its box must be told to show that again.
main.addEventListener("change", ({ target }) => target.type === "text" && target.dispatchEvent(new Event("blur")))

function after({ set, open, action }) {
  if (set) return set.tour === "0" ? states.open("", state.values.theme) : states.moved(state, set)
  return action && action !== "reset" ? states.launched(state) : states.open(open ?? "", state.values.theme)
}

const can = {
  set: (values) => states.canSet(state, values),
  act: (action) =>
    action === "reset" || (file.launches.includes(action) && states.launched(state).recording !== state.recording),
  open: (query) => !states.open(query).notices.length,
}

function answer({ id, steps }) {
  const notices = []
  for (const step of steps) {
    state = after(step)
    notices.push(...state.notices)
  }
  const { recording, values: settings } = state
  const { values: flags, texts, plots } = recording.stateAt(settings)
  const values = { ...settings, ...flags, ...stopsAsValues(recording, settings) }
  if (isSlide) values.enlarge = ""
  for (const [name, plot] of Object.entries(plots)) plot.blueprint = file.blueprints[name]
  if (frozenFor !== recording) freezeControls(recording, values, can)
  frozenFor = recording
  const link = states.query(
    state,
    Object.keys(plots).flatMap((plot) => page.cards[plot].settings),
  )
  page.receive({ id, values, notices, link, texts, plots })
  typesetFormulas(() => addressOf("mathjax"))
}

page.request({ open: location.search })
if (isSlide) bindSlide(Object.values(page.cards)[0])
else bindNavigation(page)
page.gate.connect(answer)
