// Moving through the tour by its buttons and keys, and keeping the plot that a step is about in view.

const KEYS = { ArrowRight: "next", ArrowLeft: "back", ArrowDown: "reveal", PageDown: "forward", PageUp: "backward" }

export const isPlainClick = (event) => !(event.ctrlKey || event.metaKey || event.shiftKey)

// `follow` opens a link's query.
export function bindTour(page, follow) {
  const panels = [...document.querySelectorAll(".tour")]
  const numbers = panels.map((panel) => panel.dataset.step)
  const asks = (index) => panels[index]?.hasAttribute("data-asks")

  // Where the tour will be once every request is answered, so that quick presses add up.
  function position() {
    const { opening } = page.gate
    const { tour, answer } = opening === undefined ? page.values : Object.fromEntries(new URLSearchParams(opening))
    const index = numbers.indexOf(tour)
    return [index, answer === "shown" || !asks(index)]
  }

  function move(name) {
    const [index, revealed] = position()
    const [to, reveals] = {
      next: [index + 1, false],
      back: [index - 1, false],
      reveal: [index, true],
      forward: revealed ? [index + 1, false] : [index, true],
      backward: revealed && asks(index) ? [index, false] : [index - 1, true],
    }[name]
    if (!(to in numbers) || (to === index && reveals === revealed)) return
    const { tour, enlarge } = page.values
    follow(`?tour=${numbers[to]}${reveals ? "&answer=shown" : ""}`)
    // Within a step the plots stay as large as the lecturer has made them, unless its answer enlarges one itself.
    if (tour === numbers[to] && !panels[to].hasAttribute("data-enlarges")) page.request({ set: { enlarge } })
  }

  document.addEventListener("click", (event) => {
    const name = event.target.closest("[data-move]")?.dataset.move
    if (!name || !isPlainClick(event)) return
    event.preventDefault()
    move(name)
  })

  document.addEventListener("keydown", (event) => {
    if (!(event.key in KEYS) || event.altKey || event.metaKey || event.ctrlKey || event.defaultPrevented) return
    // A clicker must work wherever the focus is, but a control keeps its arrows.
    const owner = event.target.closest(event.key.startsWith("Page") ? "dialog" : "input, textarea, dialog")
    const [index, revealed] = position()
    if (owner || index < 0 || (KEYS[event.key] === "reveal" && revealed)) return
    event.preventDefault()
    move(KEYS[event.key])
  })

  coverAnswers(page, panels)
  keepPlotInView(page, panels)
}

// While a question stands, tour.css covers what would answer it.
function coverAnswers(page, panels) {
  const { dataset } = document.documentElement
  let covered
  function onShown() {
    const asking = page.values.answer === "hidden" && panels.find(({ hidden }) => !hidden)
    const { cover, shows } = asking && "asks" in asking.dataset ? asking.dataset : {}
    if (cover === undefined) delete dataset.cover
    else if (dataset.cover !== cover) dataset.cover = cover
    const card = cover === "plot" ? page.cards[shows]?.element : undefined
    if (card !== covered) covered?.classList.remove("covered")
    covered = card
    covered?.classList.toggle("covered", true)
  }
  page.addEventListener("shown", onShown)
  onShown()
}

// Sentences above the plot change their height as they arrive, so it is followed until they all have.
function keepPlotInView(page, panels) {
  let place
  let following = false

  function scroll() {
    const panel = panels.find(({ hidden }) => !hidden)
    const isNarrow = Boolean(panel) && getComputedStyle(panel).position === "sticky"
    document.documentElement.style.scrollPaddingTop = `${isNarrow ? panel.offsetHeight : 0}px`
    following &&= Boolean(panel)
    if (!following) return
    const content = document.querySelector(".tab:not([hidden]) > .content")
    const card = page.cards[panel.dataset.shows || page.values.enlarge]?.element
    // On a wide screen the headline stays above the plot. A phone has room for the plot alone.
    const headline = [...content.querySelectorAll(".summary")].find((summary) => !summary.closest("[hidden]"))
    content.style.scrollPaddingTop = headline && !isNarrow ? `calc(${headline.offsetHeight}px + 2 * var(--gap))` : ""
    content.scrollTo(0, 0)
    if (!card || card.closest("[hidden]")) window.scrollTo(0, 0)
    else card.scrollIntoView({ block: isNarrow ? "start" : "nearest", behavior: "instant" })
    following = page.pending
  }

  function onShown() {
    const now = `${page.values.tour} ${page.values.answer}`
    if (now !== place) following = true
    place = now
    if (following) requestAnimationFrame(scroll)
  }

  page.addEventListener("shown", onShown)
  onShown()
  for (const type of ["pointerdown", "wheel"]) {
    document.addEventListener(type, () => {
      following = false
    })
  }
}
