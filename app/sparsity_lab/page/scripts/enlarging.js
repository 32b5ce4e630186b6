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

  // Before the other listeners: an open menu or dialog, or a value being typed, has the first claim on the key.
  const onKey = ({ key, target }) => {
    const isClaimed = target.matches("[type=text]") || document.querySelector("dialog[open], .menu[open]")
    if (key === "Escape" && enlarged && !isClaimed) page.request({ set: { enlarge: "" } })
  }
  document.addEventListener("keydown", onKey, true)
}
