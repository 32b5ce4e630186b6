// The things on a plot that can be dragged by mouse or touch, or moved with the arrow keys.

import {nearestIndex, toNumber} from "lab/controls.js"
import {watchForScrolling} from "lab/touch.js"

const KEY_STEP_PX = 4
// A click that trembles by less than this is not a drag.
const DRAG_PX = 3
// α takes a slider's stop that is this near, since recordings hold only those.
const SNAP_PX = 3
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]}

// The value under a pixel, within the setting's bounds and with no more digits than a pixel can tell apart.
export function valueAt(scale, pixel, [low, high], sign = 1) {
  const value = sign * scale.invert(pixel), resolution = Math.abs(scale.invert(pixel + 1) - scale.invert(pixel))
  const rounded = Number(value.toFixed(Math.min(Math.max(Math.ceil(-Math.log10(resolution) - 0.3), 0), 12)))
  return String(Math.min(Math.max(rounded, toNumber(low)), toNumber(high)))
}

export class Handle {
  constructor(element, card, page) {
    Object.assign(this, {element, card, page, x: element.dataset.x, y: element.dataset.y})
    this.sign = "mirrored" in element.dataset ? -1 : 1
    element.setAttribute("aria-valuemin", page.bounds[this.x][0])
    element.setAttribute("aria-valuemax", page.bounds[this.x][1])
    const mayBeScrolling = watchForScrolling(element)
    let grip = null, pressed = null
    element.addEventListener("pointerdown", event => {
      if (event.button) return
      element.setPointerCapture(event.pointerId)
      pressed = event
      grip = [this.pixel[0] - event.clientX, this.pixel[1] - event.clientY]
      card.hold(true)
    })
    element.addEventListener("pointermove", ({clientX: x, clientY: y}) => {
      if (!grip || (!this.movesVertically && mayBeScrolling())) return
      if (pressed && Math.hypot(x - pressed.clientX, y - pressed.clientY) < DRAG_PX) return
      pressed = null
      this.moveTo(x + grip[0], y + grip[1])
    })
    element.addEventListener("lostpointercapture", () => { grip = null; card.hold(false) })
    element.addEventListener("keydown", event => {
      if (!(event.key in ARROWS)) return
      event.preventDefault()
      this.nudge(ARROWS[event.key])
    })
  }

  get movesVertically() {
    return this.y in this.page.bounds
  }

  get pixel() {
    const {x_scale, y_scale, bbox} = this.card.area, {values} = this.page
    const y = this.y ? y_scale.compute(this.movesVertically ? toNumber(values[this.y]) : 0) : bbox.top
    const value = this.sign * toNumber(values[this.x]), x = x_scale.compute(value)
    // A log axis has no place for zero, which waits at its left edge.
    return [value == 0 && !Number.isFinite(x) ? bbox.left : x, y]
  }

  nudge(direction) {
    this.moveTo(...this.pixel.map((pixel, axis) => pixel + KEY_STEP_PX * direction[axis]))
  }

  moveTo(x, y) {
    const {x_scale, y_scale, bbox} = this.card.area, {bounds} = this.page
    const [left, top] = bbox.clip(x, y)
    const values = {[this.x]: valueAt(x_scale, left, bounds[this.x], this.sign)}
    if (this.movesVertically) values[this.y] = valueAt(y_scale, top, bounds[this.y])
    if (this.x == "alpha") values.alpha = this.#stopNear(left) ?? values.alpha
    this.page.set(values)
  }

  #stopNear(pixel) {
    const stops = document.querySelector("[data-setting=alpha]")?.dataset.stops?.split(" ") ?? []
    const pixels = stops.map(stop => this.card.area.x_scale.compute(toNumber(stop))), index = nearestIndex(pixels, pixel)
    return Math.abs(pixels[index] - pixel) <= SNAP_PX ? stops[index] : null
  }

  place() {
    const {bbox} = this.card.area, [x, y] = this.pixel, {values} = this.page
    const inside = x >= bbox.left - 1 && x <= bbox.right + 1 && y >= bbox.top - 1 && y <= bbox.bottom + 1
    const hidden = !inside || this.card.surroundings.idleHandles.includes(this.x)
    const placed = [hidden, x, y, bbox.height, values[this.x], values[this.y]].join()
    if (placed == this.placed) return
    this.placed = placed
    this.element.hidden = hidden
    this.element.style.translate = `${x}px ${y}px`
    if (!this.y) this.element.style.height = `${bbox.height}px`
    this.element.setAttribute("aria-valuenow", values[this.x])
    if (this.movesVertically) this.element.setAttribute("aria-valuetext", `${values[this.x]}, ${values[this.y]}`)
  }
}
