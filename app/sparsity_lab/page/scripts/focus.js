// A button that hides itself hands the keyboard's focus on, or it would fall back to the top of the page.

const FOCUSABLE = "a[href], button, summary, input:not([type=radio]), input:checked"

const isShown = (element) => !element.closest("[hidden]") && element.getClientRects().length > 0
const shown = (selector) => [...document.querySelectorAll(selector)].filter(isShown)

// The same button of the tour's next step, or the control of what the button set, or else whatever comes next.
function successor(button) {
  const { move, set } = button.dataset
  const [setting] = new URLSearchParams(set).keys()
  return (
    shown(`[data-move="${move}"]`)[0] ??
    shown(`[data-setting="${setting}"] :checked`)[0] ??
    shown(FOCUSABLE).find((other) => button.compareDocumentPosition(other) & Node.DOCUMENT_POSITION_FOLLOWING)
  )
}

export function keepFocus(page) {
  let pressed = null
  const remember = ({ target }) => {
    pressed = target.closest("a, button")
  }
  document.addEventListener("click", remember, { capture: true })
  page.addEventListener("shown", () => {
    if (!pressed?.closest("[hidden]")) return
    // The browser may have dropped the focus already.
    if ([pressed, document.body].includes(document.activeElement)) successor(pressed)?.focus({ preventScroll: true })
    pressed = null
  })
}
