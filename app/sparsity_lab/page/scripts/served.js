// The page as the server serves it: joined to its Panel session, and to a new one after a lost connection.

import {bokehLoaded} from "lab/bokeh.js"
import {Connection, runScript} from "lab/connection.js"
import {currentAddress} from "lab/navigation.js"
import {all, Page} from "lab/page.js"

const BEATS_TO_GIVE_UP = 20, LONGEST_WAIT_BEATS = 8, FETCH_MS = 30_000

const page = window.sparsityLab = new Page()
const first = document.getElementById("channel")
const connection = new Connection(page, first.dataset.page, () => first.dataset.mathjax)
let wait = 2, beatsToRetry = Infinity

function lose() {
  connection.detach()
  connection.showWhetherLive(false)
  beatsToRetry = 1
}

function embed(template) {
  document.body.append(document.createRange().createContextualFragment(`<div hidden>${template.innerHTML}</div>`))
}

function retryLater() {
  beatsToRetry = wait = Math.min(2 * wait, LONGEST_WAIT_BEATS)
}

// Bokeh's own retries end after a minute, and its token expires. So the page fetches a new one.
async function reconnect() {
  const response = await fetch(location.pathname, {signal: AbortSignal.timeout(FETCH_MS)})
  if (!response.ok) throw new Error(response.statusText)
  const fresh = new DOMParser().parseFromString(await response.text(), "text/html").getElementById("channel")
  if (fresh?.dataset.edition != first.dataset.edition || !window.Bokeh?.Panel) {
    history.replaceState(null, "", currentAddress(page))
    return location.reload()
  }
  if (!connection.isAttached) embed(fresh)
  retryLater()
}

let current = null
window.addEventListener("channel", ({detail: model}) => {
  if (connection.isAttached) return
  current = model
  wait = 1
  model.document.on_event("connection_lost", () => model == current && lose())
  connection.attach(model)
})
connection.addEventListener("beat", () => {
  if (connection.isAttached) return connection.silentBeats > BEATS_TO_GIVE_UP && lose()
  if (--beatsToRetry > 0) return
  beatsToRetry = Infinity
  reconnect().catch(() => beatsToRetry = 1)
})

await bokehLoaded
await Promise.all(all("link[data-channel]").map(link => runScript(link.href))).then(() => embed(first)).finally(retryLater)
