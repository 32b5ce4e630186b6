// One plot on the page: its Bokeh figure, colours, legend, axis ranges and handles.

import {Handle, valueAt} from "lab/handles.js"

const CLICK_SLOP_PX = 4

export function setHidden(element, hidden) {
  if (element.hidden != hidden) element.hidden = hidden
}

export class Card {
  view = null
  surroundings = null
  #home = null
  #held = false

  constructor(element, page) {
    Object.assign(this, {element, page, ...JSON.parse(element.dataset.description)})
    this.part = selector => element.querySelector(selector)
    this.handles = [...element.querySelectorAll(".handle")].map(handle => new Handle(handle, this, page))
    this.part(".unzoom").addEventListener("click", () => this.unzoom())
    this.part(".canvas").addEventListener("dblclick", () => this.unzoom())
    if (this.click) this.#listenForClicks()
  }

  adopt(view) {
    this.view = view
    // On a touch screen a drag must scroll the page.
    if (matchMedia("(pointer: coarse)").matches) view.model.toolbar.tools.forEach(tool => tool.active &&= tool.type != "BoxZoomTool")
    this.recolor()
    this.part(".canvas").append(view.el)
    view.repainted.connect(() => {
      if (this.equalAspect) this.#frame()
      setHidden(this.part(".unzoom"), !this.#zoomed)
      this.placeHandles()
    })
    this.show(this.surroundings)
  }

  // Called for every reply, since the layers' data may have changed even if their surroundings have not.
  show(surroundings = this.surroundings) {
    if (surroundings && surroundings !== this.surroundings) {
      this.surroundings = surroundings
      for (const name of ["caption", "note"]) this.part(`.${name}`).innerHTML = surroundings[name]
      setHidden(this.part(".note"), !surroundings.note)
    }
    if (!this.view || !this.surroundings) return
    const {renderers} = this.view.model, {muted} = this.surroundings
    for (const renderer of renderers) {
      renderer.setv({muted: muted.includes(renderer.name)}, {sync: false})
    }
    for (const entry of this.element.querySelectorAll(".legend li")) {
      const renderer = renderers.find(({name}) => name == entry.dataset.layer)
      setHidden(entry, !renderer.data_source.get_length())
      entry.classList.toggle("muted", renderer.muted)
    }
    this.#frame()
  }

  placeHandles() {
    if (this.view && this.surroundings && this.view.frame.bbox.width > 0) this.handles.forEach(handle => handle.place())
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

  recolor() {
    if (!this.view) return
    const style = getComputedStyle(document.documentElement), color = role => style.getPropertyValue(`--${role}`).trim()
    const {model} = this.view, quietly = {sync: false}
    for (const axis of [...model.below, ...model.left]) {
      const [rule, soft] = [color("rule"), color("soft")]
      axis.setv({axis_line_color: rule, major_tick_line_color: rule, major_label_text_color: soft, axis_label_text_color: soft}, quietly)
    }
    for (const grid of model.center.filter(({type}) => type == "Grid")) grid.setv({grid_line_color: color("grid")}, quietly)
    for (const renderer of model.renderers) {
      const [line, fill] = this.colors[renderer.name].map(color)
      for (const glyph of [renderer.glyph, renderer.muted_glyph].filter(Boolean)) {
        for (const [name, value] of Object.entries({line_color: line, text_color: line, fill_color: fill})) {
          const old = glyph[name]
          // Bokeh keeps some colours bare and others as {value}. No colour stays no colour.
          if (old && old.value !== null) glyph.setv({[name]: typeof old == "object" ? {value} : value}, quietly)
        }
      }
    }
  }

  get #ranges() {
    return [this.view.model.x_range, this.view.model.y_range]
  }

  get #zoomed() {
    return Boolean(this.#home) && this.#ranges.some(({start, end}, axis) => start != this.#home[axis][0] || end != this.#home[axis][1])
  }

  // Follows the ranges that the server proposes, unless the visitor has zoomed.
  #frame() {
    if (!this.view || !this.surroundings || this.#held || this.#zoomed) return
    let home = [this.surroundings.x, this.surroundings.y]
    const {width, height} = this.view.frame.bbox
    if (this.equalAspect && width > 0 && height > 0) {
      const pixels = [width, height], unit = Math.max(...home.map(([start, end], axis) => (end - start) / pixels[axis]))
      home = home.map(([start, end], axis) => [-1, 1].map(side => (start + end + side * unit * pixels[axis]) / 2))
    }
    this.#home = home
    this.#ranges.forEach((range, axis) => range.setv({start: home[axis][0], end: home[axis][1]}, {sync: false}))
  }

  #listenForClicks() {
    const canvas = this.part(".canvas")
    let pressed = [0, 0]
    canvas.classList.add("clickable")
    canvas.addEventListener("pointerdown", event => pressed = [event.clientX, event.clientY], true)
    canvas.addEventListener("pointerup", event => {
      if (!this.view || event.button || Math.hypot(event.clientX - pressed[0], event.clientY - pressed[1]) > CLICK_SLOP_PX) return
      const {left, top} = canvas.getBoundingClientRect(), {x_scale, y_scale, bbox} = this.view.frame
      const [x, y] = [event.clientX - left, event.clientY - top], [xName, yName] = this.click, {bounds} = this.page
      if (bbox.contains(x, y)) this.page.set({[xName]: valueAt(x_scale, x, bounds[xName]), [yName]: valueAt(y_scale, y, bounds[yName])})
    }, true)
  }
}
