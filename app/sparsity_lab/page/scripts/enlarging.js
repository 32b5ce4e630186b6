// The plot that the setting `enlarge` names fills its tab, beside the controls. See cards.css.

function mark(card, isEnlarged) {
  const content = card.element.closest(".content")
  for (let around = card.element.parentElement; content.contains(around); around = around.parentElement) {
    around.classList.toggle("around-enlarged", isEnlarged)
  }
  card.element.classList.toggle("enlarged", isEnlarged)
}

export function bindEnlarging(page) {
  const cards = Object.values(page.cards)
  let enlarged

  page.addEventListener("shown", () => {
    const named = page.cards[page.values.enlarge]
    const wanted = named?.element.parentElement.closest("[hidden]") ? undefined : named
    if (wanted === enlarged) return
    if (enlarged) mark(enlarged, false)
    if (wanted) mark(wanted, true)
    for (const card of cards) card.present(card === wanted, Boolean(wanted) && card !== wanted)
    const changed = wanted ?? enlarged
    changed.element.scrollIntoView({ block: "nearest", behavior: "instant" })
    enlarged = wanted
  })

  // The box with a value that is typed but not yet entered.
  let edited = null
  for (const type of ["input", "change", "focusout"]) {
    document.addEventListener(type, ({ target }) => {
      edited = type === "input" && target.matches("[type=text]") ? target : null
    })
  }

  // Before the other listeners: an open menu or dialog, or a value being typed, has the first claim on the key.
  const onKey = ({ key }) => {
    if (key !== "Escape") return
    const isClaimed = edited || document.querySelector("dialog[open], .menu[open]")
    edited = null
    if (enlarged && !isClaimed) page.request({ set: { enlarge: "" } })
  }
  document.addEventListener("keydown", onKey, true)
}
