// Tabs, links within the app, and the address bar.

import {all, on} from "lab/page.js"
import {bindTour, isPlainClick} from "lab/tour.js"

// The address is rewritten when a gesture pauses, and never adds to the history.
const GESTURE_PAUSE_MS = 200

// In a frame the address bar is the host's, and a link leads to the app as the README serves it.
const framed = location.protocol == "about:"
export const address = () => framed ? "http://localhost:5006/app" : location.href.replace(/[?#].*/, "")

export function currentAddress(page) {
  const query = new URLSearchParams(page.gate.opening ?? page.link)
  for (const [name, text] of Object.entries(page.gate.unconfirmed)) query.set(name, text)
  return `${address()}?${String(query).replaceAll("%2C", ",")}`
}

export function bindNavigation(page) {
  const tabs = all("[role=tab]")
  let timer
  const markTab = () => tabs.forEach(tab => {
    const selected = tab.dataset.tab == page.values.tab
    tab.setAttribute("aria-selected", selected)
    tab.tabIndex = selected ? 0 : -1
  })
  markTab()
  page.addEventListener("shown", () => {
    markTab()
    clearTimeout(timer)
    if (!framed) timer = setTimeout(() => history.replaceState(null, "", currentAddress(page)), GESTURE_PAUSE_MS)
  })

  on("[role=tab]", "click", tab => page.set({tab: tab.dataset.tab}))
  on("[role=tab]", "keydown", (tab, event) => {
    const step = {ArrowLeft: -1, ArrowRight: 1}[event.key]
    if (!step) return
    event.preventDefault()
    const next = tabs.at((tabs.indexOf(tab) + step) % tabs.length)
    next.focus()
    next.click()
  })

  function open(query) {
    page.player.stop()
    Object.values(page.cards).forEach(card => card.unzoom())
    page.request({open: query})
  }
  // A plain anchor would add to the history, and so count as opening a link.
  on("a[data-scroll]", "click", (anchor, event) => {
    event.preventDefault()
    document.querySelector(anchor.hash).scrollIntoView()
  })
  window.addEventListener("popstate", () => open(location.search))
  function follow(query) {
    const left = currentAddress(page)
    open(query)
    if (framed) return
    history.replaceState(null, "", left)
    history.pushState(null, "", query)
  }
  document.addEventListener("click", event => {
    const anchor = event.target.closest("a[data-link]")
    if (!anchor || !isPlainClick(event)) return
    event.preventDefault()
    window.scrollTo(0, 0)
    follow(anchor.search)
  })
  bindTour(page, follow)
}
