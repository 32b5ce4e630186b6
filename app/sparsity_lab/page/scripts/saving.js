// The Share menu's way to an exported file: it asks which of the controls in view should stay live.

import { all, on } from "lab/page.js"

const MAKING = "The web page is being recorded, which can take a minute. It will then be saved like any download."
const isShown = (element) => !element.closest("[hidden]")

// The settings that these cards follow, with the names of their controls or handles.
function offered(cards) {
  const read = new Set(cards.flatMap((card) => card.settings))
  const names = new Map()
  for (const control of all("main [data-setting]:has([type=range], [type=radio])").filter(isShown)) {
    const name = control.dataset.setting
    // What sets up a run cannot vary over that run.
    const isSetup = control.closest("aside:has(.launch)") && name !== "alpha"
    const label = control.querySelector(".label").cloneNode(true)
    label.querySelector(".help")?.remove()
    if (read.has(name) && !isSetup && !control.closest(".topics")) names.set(name, label)
  }
  for (const { element, x, movesVertically } of cards.flatMap((card) => card.handles)) {
    if (!names.has(x) && !movesVertically && !element.hidden) names.set(x, element.getAttribute("aria-label"))
  }
  return names
}

export function bindSaving(page) {
  const dialog = document.getElementById("saving")
  let plot = ""
  let lastMoved = "alpha"
  document.addEventListener("input", ({ target }) => {
    lastMoved = target.closest("[data-setting]")?.dataset.setting ?? lastMoved
  })

  on("#save-page", "click", () => {
    const enlarged = document.querySelector(".card.enlarged")
    plot = enlarged?.dataset.plot ?? ""
    const names = offered(Object.values(page.cards).filter(({ element }) => isShown(element)))
    const first = names.has(lastMoved) ? lastMoved : [...names.keys()][0]
    const entries = [...names].map(([value, label]) => {
      const entry = document.createElement("label")
      entry.append(
        Object.assign(document.createElement("input"), { type: "checkbox", value, checked: value === first }),
      )
      entry.append(label)
      return entry
    })
    dialog.querySelector("h2").textContent = `Save this ${enlarged ? "plot" : "view"} as a web page`
    dialog.querySelector("fieldset > div").replaceChildren(...entries)
    dialog.querySelector("fieldset").hidden = !entries.length
    dialog.showModal()
  })

  on("#saving .primary", "click", () => {
    dialog.close()
    page.request({
      action: "export",
      plot,
      vary: all("#saving :checked")
        .map((box) => box.value)
        .join(),
    })
    page.notify([MAKING])
  })
}

export function noteSaved(page) {
  if (document.getElementById("notices").textContent.includes(MAKING)) page.notify([])
}
