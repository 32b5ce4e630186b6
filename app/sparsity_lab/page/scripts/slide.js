// One exported plot in a frame of someone's slides, which keep their keys.

// The codes by which reveal.js, and so Quarto, knows them.
const KEYS = { " ": 32, PageUp: 33, PageDown: 34, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 }
const CONTROLS = "input, .handle"
const TALL_PX = 700

export function bindSlide(card) {
  const fit = () => card.present(innerHeight >= TALL_PX, false)
  window.addEventListener("resize", fit)
  fit()
  if (parent === window) return

  function giveBack() {
    document.activeElement.blur()
    parent.focus()
  }

  // A click anywhere in a frame takes the keyboard from the page around it.
  document.addEventListener("click", ({ target }) => target.closest(`${CONTROLS}, label, .help`) || giveBack())

  function onKey(event) {
    const { key, target } = event
    if (key === "Escape") return giveBack()
    // A clicker must turn the slide wherever the focus is, but a control keeps its arrows.
    const isClaimed = !key.startsWith("Page") && target.closest(key === " " ? `${CONTROLS}, button` : CONTROLS)
    if (!(key in KEYS) || isClaimed) return
    event.preventDefault()
    giveBack()
    parent.postMessage(JSON.stringify({ method: "triggerKey", args: [KEYS[key]] }), "*")
  }
  document.addEventListener("keydown", onKey, true)
}
