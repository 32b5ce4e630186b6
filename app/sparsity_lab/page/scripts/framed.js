// The page inside `lab.view`'s frame, which notebook/frame.js makes. Each load of the frame is a new page.

import { Connection, runScript } from "lab/connection.js"
import { Page } from "lab/page.js"

// Each heartbeat would make a notebook's kernel flash as busy.
const NOTEBOOK_BEATS_AT_REST = 30

const { model, newName, addressOf, isDark } = frameElement.host
const page = new Page(isDark)
window.sparsityLab = page

const connection = new Connection(page, newName(), () => addressOf("bokeh-mathjax"))
if (model.in_notebook) connection.beatsAtRest = NOTEBOOK_BEATS_AT_REST
// Whatever follows the viewer's parameters is to follow a drag too.
connection.prefetch.mayPause = false
connection.attach(model)
const unloaded = new AbortController()
window.addEventListener("pagehide", () => {
  unloaded.abort()
  connection.detach()
})

// A widget beside the frame moves it only through Python, and a kernel that was restarted says nothing.
// So a touch of any widget counts as a heartbeat that has yet to be answered.
const isWidget = (element) => element.matches?.("[class*='bk-'], .jupyter-widgets")
for (const type of ["pointerdown", "keydown", "input", "wheel"]) {
  const doubt = (event) => {
    if (event.composedPath().some(isWidget)) connection.silentBeats ||= 1
  }
  frameElement.ownerDocument.addEventListener(type, doubt, { capture: true, passive: true, signal: unloaded.signal })
}
// A host's server may reconnect by itself, and then whatever was on its way is lost.
model.document.on_event("client_reconnected", () => frameElement && connection.attach(model))

runScript(await addressOf("bokeh"))
