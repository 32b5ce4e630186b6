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
connection.attach(model)
window.addEventListener("pagehide", () => connection.detach())
// A host's server may reconnect by itself, and then whatever was on its way is lost.
model.document.on_event("client_reconnected", () => frameElement && connection.attach(model))

runScript(await addressOf("bokeh"))
