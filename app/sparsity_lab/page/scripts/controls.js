// Sliders, typed values and option buttons. Values travel as the text that a link would hold.

import {bindDocks, watchForScrolling} from "lab/touch.js"

export const toNumber = text => text == "inf" ? Infinity : Number(String(text).replace("%", ""))
const toDisplay = text => text == "inf" ? "∞" : text

export function nearestIndex(numbers, value) {
  const above = numbers.findIndex(number => number >= value)
  if (above < 0) return numbers.length - 1
  return above > 0 && value - numbers[above - 1] < numbers[above] - value ? above - 1 : above
}

function bindDial(element, change) {
  let listed = element.dataset.stops, stops = listed.split(" "), numbers = stops.map(toNumber)
  const typed = element.querySelector("[type=text]"), slider = element.querySelector("[type=range]")
  let current, editing = false, sliding = false

  function show(text) {
    if (!editing) typed.value = toDisplay(text)
    // The box grows with a long number, and moves any button beside it.
    const room = element.closest(".automatic") ?? element
    room.style.setProperty("--letters", Math.max(typed.value.length, 5))
    if (!slider || Number.isNaN(toNumber(text))) return
    slider.value = nearestIndex(numbers, toNumber(text))
    slider.setAttribute("aria-valuetext", toDisplay(text))
    slider.style.setProperty("--filled", slider.value / slider.max)
  }

  typed.addEventListener("input", () => editing = true)
  typed.addEventListener("change", () => { editing = false; change(typed.value) })
  typed.addEventListener("blur", () => { editing = false; show(current) })
  typed.addEventListener("keydown", event => {
    if (event.key == "Escape") { editing = false; show(current) }
  })
  if (slider) {
    let touched = null
    const mayBeScrolling = watchForScrolling(slider, () => touched && change(touched))
    slider.addEventListener("pointerdown", () => touched = null)
    slider.addEventListener("input", () => {
      // The browser moves the thumb to a finger as it lands, before anyone knows what the finger means.
      if (mayBeScrolling()) { touched = stops[slider.value]; return show(current) }
      sliding = "onRelease" in element.dataset
      sliding ? show(stops[slider.value]) : change(stops[slider.value])
    })
    // A drag that ends where it began sends no "change".
    for (const type of ["change", "pointerup", "touchend", "touchcancel", "blur"]) slider.addEventListener(type, () => {
      if (!sliding) return
      sliding = false
      current = undefined
      change(stops[slider.value])
    })
  }
  const {stopsFlag, stops: usual} = element.dataset
  return (text, values) => {
    const wanted = values[stopsFlag] || usual
    if (wanted != listed) {
      stops = (listed = wanted).split(" ")
      numbers = stops.map(toNumber)
      slider.max = stops.length - 1
      current = undefined
    }
    if (text !== current && !sliding) show(current = text)
  }
}

function bindChoice(element, change) {
  const inputs = [...element.querySelectorAll("input")]
  let shown
  element.addEventListener("change", () => change(shown = inputs.filter(input => input.checked).map(input => input.value).join()))
  return text => {
    if (text !== shown) inputs.forEach(input => input.checked = text.split(",").includes(input.value))
    shown = text
  }
}

// The last button stands for a list of sizes, which the box beside it holds.
function bindTeacher(element, change) {
  const buttons = [...element.querySelectorAll("[type=radio]")], list = buttons.at(-1), sizes = element.querySelector(".sizes")
  element.addEventListener("change", event => change(event.target.value))
  return text => {
    const named = buttons.find(button => button != list && button.value == text)
    ;(named ?? list).checked = true
    sizes.hidden = Boolean(named)
    if (!named && (text != list.value || document.activeElement != sizes)) list.value = sizes.value = text
  }
}

// Returns a function that shows values in every control.
export function bindControls(set) {
  bindDocks()
  const controls = [...document.querySelectorAll("[data-setting]")].map(element => {
    const name = element.dataset.setting, bind = element.dataset.stops ? bindDial : element.querySelector(".sizes") ? bindTeacher : bindChoice
    return {name, show: bind(element, text => set({[name]: text}))}
  })
  return values => controls.forEach(({name, show}) => name in values && show(values[name], values))
}

// "name=a|b", "name!=a", or just "name" for any value that is not empty.
export function holds(condition, values) {
  const [, name, negated, options] = condition.match(/^(\w+)(!?)(?:=(.*))?$/)
  return (options === undefined ? Boolean(values[name]) : options.split("|").includes(values[name])) != Boolean(negated)
}
