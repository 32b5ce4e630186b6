// In an exported file, a control that the recording in view does not vary only shows its value. See exported.css.

import { all } from "lab/page.js"

const inMain = (selector) => all(`main :is(${selector})`)

function freeze(element, isFrozen) {
  element.classList.toggle("frozen", isFrozen)
  element.classList.toggle("live", !isFrozen && "setting" in element.dataset)
  if (element.matches("button")) element.disabled = isFrozen
}

// The sliders take their stops from values with these names. Call this before the page binds them.
export function prepareControls() {
  for (const dial of inMain(".dial")) dial.dataset.stopsFlag = `${dial.dataset.setting}_stops`
  // An explanation stops short of saying what to drag, which may stand still here.
  for (const tip of inMain("figcaption .tip")) tip.innerHTML = tip.innerHTML.split(" Drag ")[0]
}

export function stopsAsValues({ stops }, settings) {
  const pairs = Object.entries(stops).flatMap(([name, own]) => [
    [`${name}_stops`, own.filter((stop) => /^(-?\d|inf$)/.test(stop)).join(" ")],
    // An automatic setting's own value shows the number that it comes to.
    [`${name}_stop`, settings[name]],
  ])
  return Object.fromEntries(pairs)
}

// `can` tells whether the file is able to `set` values, to `act` on a button, and to `open` a link.
export function freezeControls({ stops }, values, can) {
  for (const control of inMain("[data-setting]")) {
    const name = control.dataset.setting
    freeze(control, !(name in stops))
    if (name in stops && control.dataset.stops) control.dataset.stops = values[`${name}_stops`]
    for (const box of control.querySelectorAll("[type=text]")) box.readOnly = !(name in stops)
    for (const option of control.querySelectorAll("[type=radio], [type=checkbox]")) {
      option.disabled = !stops[name]?.includes(option.value)
      freeze(option.closest("label"), option.disabled)
    }
  }
  for (const handle of inMain(".handle")) {
    handle.inert = !(handle.dataset.x in stops || handle.dataset.y in stops)
    freeze(handle, handle.inert)
  }
  for (const button of inMain("[data-set]")) {
    freeze(button, !can.set(Object.fromEntries(new URLSearchParams(button.dataset.set))))
  }
  for (const button of inMain("[data-action]")) freeze(button, !can.act(button.dataset.action))
  for (const button of inMain("[data-play]")) freeze(button, !("alpha" in stops))
  for (const button of inMain("button[disabled]:not([data-set], [data-action], [data-play])")) freeze(button, true)
  for (const anchor of inMain("a[data-link]")) freeze(anchor, !can.open(anchor.search))
}
