// One plot on the page: its Bokeh figure, colours, legend, axis ranges and handles.

import {Figure} from "lab/bokeh.js"
import {decoded} from "lab/columns.js"
import {Handle, valueAt} from "lab/handles.js"
import {Labels} from "lab/labels.js"

const CLICK_SLOP_PX = 4
// How much larger an enlarged plot's type and lines are, where the screen has the room.
const ENLARGEMENT = 1.5, WIDE_SCREEN = "(min-width: 901px)"

// The server sends a column as text, and an exported file has it ready.
const numbersOf = column => typeof column == "string" ? decoded(column) : column

export function setHidden(element, hidden) {
  if (element.hidden != hidden) element.hidden = hidden
}

export class Card {
  surroundings = null
  #home = null
  #held = false
  #figure = null
  #built = null
  #undrawn = {}
  #legend
  #labels = null
  #blueprint = null
  #scale = 1

  constructor(element, page) {
    Object.assign(this, {element, page, ...JSON.parse(element.dataset.description)})
    this.part = selector => element.querySelector(selector)
    this.#legend = Object.fromEntries([...element.querySelectorAll(".legend li")].map(entry => [entry.dataset.layer, entry]))
    if (this.part(".direct")) this.#labels = new Labels(this.#legend, this.layers)
    this.handles = [...element.querySelectorAll(".handle")].map(handle => new Handle(handle, this, page))
    this.part(".unzoom").addEventListener("click", () => this.unzoom())
    this.part(".canvas").addEventListener("dblclick", () => this.unzoom())
    if (this.click) this.#listenForClicks()
  }

  // A change has the plot's surroundings, the layers whose data are new and, the first time, its blueprint.
  show({blueprint, layers, ...surroundings}) {
    for (const name of ["caption", "note"]) {
      if (surroundings[name] != this.surroundings?.[name]) this.part(`.${name}`).innerHTML = surroundings[name]
    }
    setHidden(this.part(".note"), !surroundings.note)
    this.surroundings = surroundings
    for (const [name, data] of Object.entries(layers)) {
      const columns = this.#undrawn[name] = {...data, x: numbersOf(data.x), y: numbersOf(data.y)}
      if (name in this.#legend) setHidden(this.#legend[name], !columns.x.length)
    }
    for (const [name, entry] of Object.entries(this.#legend)) entry.classList.toggle("muted", surroundings.muted.includes(name))
    this.#blueprint ??= blueprint
    this.#catchUp()
  }

  // Enlarged or not, and whether it makes way for another that is.
  present(isEnlarged, makesWay) {
    this.#scale = isEnlarged && matchMedia(WIDE_SCREEN).matches ? ENLARGEMENT : 1
    setHidden(this.element, makesWay)
    this.#catchUp()
  }

  #catchUp() {
    if (this.element.hidden) return
    if (this.#figure) this.#draw()
    else if (this.#blueprint) this.#built ??= this.#build(this.#blueprint)
  }

  get view() {
    return this.#figure?.view
  }

  get area() {
    return this.#figure?.area
  }

  async #build(blueprint) {
    this.#figure = await Figure.from(blueprint)
    this.recolor()
    this.#draw()
    const follow = () => {
      if (this.equalAspect) this.#frame()
      setHidden(this.part(".unzoom"), !this.#zoomed)
      this.placeHandles()
      if (this.area) this.#labels?.place(this.area, this.#figure.textSize, this.handles)
    }
    await this.#figure.mount(this.part(".canvas"), follow)
    follow()
  }

  #draw() {
    this.#figure.scale = this.#scale
    this.#figure.draw(this.#undrawn, this.surroundings.muted)
    this.#labels?.update(this.#undrawn)
    this.#undrawn = {}
    this.#frame()
  }

  placeHandles() {
    if (this.handles.length && this.area) this.handles.forEach(handle => handle.place())
  }

  // While a handle is held the axes stand still, or it would run away from the pointer.
  hold(held) {
    this.#held = held
    this.#frame()
  }

  unzoom() {
    this.#home = null
    this.#frame()
  }

  // The plot as an SVG element of another size, zoomed as it is.
  picture(width, height) {
    const {style} = this.part(".canvas")
    const resize = size => {
      Object.assign(style, size)
      this.#figure.fit()
      this.#frame()
      this.#figure.fit()
    }
    resize({width: `${width}px`, height: `${height}px`})
    const {svg} = this.#figure
    resize({width: "", height: ""})
    return svg
  }

  recolor() {
    const style = getComputedStyle(document.documentElement)
    this.#figure?.recolor(role => style.getPropertyValue(`--${role}`).trim(), this.layers)
  }

  // The ranges in view, if they are the visitor's own.
  get zoom() {
    return this.#zoomed ? this.#figure.ranges : null
  }

  get #zoomed() {
    return Boolean(this.#home) && this.#figure.ranges.some(([start, end], axis) => start != this.#home[axis][0] || end != this.#home[axis][1])
  }

  // Follows the ranges that the server proposes, unless the visitor has zoomed.
  #frame() {
    if (!this.#figure || this.#held || this.#zoomed) return
    let home = [this.surroundings.x, this.surroundings.y]
    if (this.equalAspect && this.area) {
      const {width, height} = this.area.bbox
      const pixels = [width, height], unit = Math.max(...home.map(([start, end], axis) => (end - start) / pixels[axis]))
      home = home.map(([start, end], axis) => [-1, 1].map(side => (start + end + side * unit * pixels[axis]) / 2))
    }
    this.#home = this.#figure.ranges = home
  }

  #listenForClicks() {
    const canvas = this.part(".canvas")
    let pressed = [0, 0]
    canvas.classList.add("clickable")
    canvas.addEventListener("pointerdown", event => pressed = [event.clientX, event.clientY], true)
    canvas.addEventListener("pointerup", event => {
      if (!this.area || event.button || Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) > CLICK_SLOP_PX) return
      const {left, top} = canvas.getBoundingClientRect(), {x_scale, y_scale, bbox} = this.area
      const [x, y] = [event.clientX - left, event.clientY - top], [xName, yName] = this.click, {bounds} = this.page
      if (bbox.contains(x, y)) this.page.set({[xName]: valueAt(x_scale, x, bounds[xName]), [yName]: valueAt(y_scale, y, bounds[yName])})
    }, true)
  }
}
