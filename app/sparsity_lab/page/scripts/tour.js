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
    follow(`?tour=${numbers[to]}${reveals ? "&answer=shown" : ""}`)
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

  keepPlotInView(page, panels)
}

// Sentences above the plot change their height as they arrive, so it is followed until they all have.
function keepPlotInView(page, panels) {
  let place
  let following = false

  function scroll() {
    const panel = panels.find(({ hidden }) => !hidden)
    const covered = panel && getComputedStyle(panel).position === "sticky" ? panel.offsetHeight : 0
    document.documentElement.style.scrollPaddingTop = `${covered}px`
    following &&= Boolean(panel)
    if (!following) return
    const card = page.cards[panel.dataset.shows]?.element
    if (card && !card.closest("[hidden]")) card.scrollIntoView({ block: "nearest", behavior: "instant" })
    else window.scrollTo(0, 0)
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
