// All that the page needs of Bokeh's inner workings.

// An axis measures its labels several times for each paint, though they change only with its range, size or font.
function rememberedForAxis(compute) {
  const remembered = new WeakMap()
  return function () {
    const ends = this.ranges?.flatMap(({start, end}) => [start, end])
    if (!ends) return compute.call(this)
    const key = [...ends, this.model.axis_label, this.model.major_label_text_font_size, document.fonts.status].join()
    if (remembered.get(this)?.key != key) remembered.set(this, {key, value: compute.call(this)})
    return remembered.get(this).value
  }
}

// The page works without any of these, and all but the last only buy speed. Each remakes the method or getter that it names.
const SHORTCUTS = {
  // Bokeh looks for a CSS override of every colour and width that it paints. We set none.
  "core/visuals/visual VisualProperties _get_css_value": () => () => "",
  // Each paint writes every layer's style sheet again, which makes the browser lay the page out again.
  "core/dom InlineStyleSheet _update": update => function (css) {
    if (css !== this.css) update.call(this, css)
  },
  "models/axes/axis AxisView extents": rememberedForAxis,
  // Each layer prepares its data three more times, for being selected, passed over and thinned out. Ours never are.
  "models/renderers/glyph_renderer GlyphRendererView set_data": () => async function () {
    const {data_source, view, muted_glyph} = this.model, indices = this.all_indices = view.indices
    for (const glyph of muted_glyph ? [this.glyph, this.muted_glyph] : [this.glyph]) {
      await glyph.set_data(data_source, indices)
      glyph.set_visuals(data_source, indices)
      glyph.after_visuals()
      await glyph.after_lazy_visuals()
    }
  },
  // So there is only one glyph to paint. Finding its points in view would cost more than painting them all.
  "models/renderers/glyph_renderer GlyphRendererView _paint": () => function (context) {
    const glyph = this.model.muted && this.model.muted_glyph ? this.muted_glyph : this.glyph
    for (const mapped of new Set([this.glyph, glyph])) mapped.map_data()
    if (glyph.data_size) glyph.paint(context, this.all_indices.ones())
  },
  // Each layer moves an empty element over its data, which nothing here uses.
  "models/renderers/glyph_renderer GlyphRendererView update_position": () => () => {},
  // Only hovering needs the points' index, so it is built when asked for.
  "models/glyphs/glyph GlyphView index_data": build => function () { this.buildIndex = build },
  "models/glyphs/glyph GlyphView index": index => function () {
    this.buildIndex?.()
    this.buildIndex = null
    return index.call(this)
  },
  // A pointer that rests for 300 ms becomes a long press, which no tool of ours uses, and can no longer draw a box.
  "core/ui_gestures UIGestures _start_timeout": () => () => {},
}

function descriptorOf(prototype, member) {
  return Object.getOwnPropertyDescriptor(prototype, member) ?? descriptorOf(Object.getPrototypeOf(prototype), member)
}

// The shortcuts that this Bokeh has no place for.
export const missingShortcuts = []

function takeShortcuts() {
  for (const [place, quicken] of Object.entries(SHORTCUTS)) {
    const [module, name, member] = place.split(" ")
    try {
      const {prototype} = Bokeh.require(module)[name], {get, value} = descriptorOf(prototype, member)
      Object.defineProperty(prototype, member, get ? {get: quicken(get)} : {value: quicken(value)})
    } catch {
      missingShortcuts.push(place)
    }
  }
}

// Layers on the overlay would spill over the axes.
function clipOverlays() {
  Object.defineProperty(Bokeh.require("models/renderers/glyph_renderer").GlyphRendererView.prototype, "needs_clip", {value: true})
}

export const bokehLoaded = new Promise(resolve => {
  const check = () => window.Bokeh && resolve()
  document.addEventListener("load", check, true)
  check()
}).then(takeShortcuts).then(clipOverlays)

export async function loadMathJax(src) {
  await bokehLoaded
  await new Promise(onload => document.head.append(Object.assign(document.createElement("script"), {src, onload})))
  return Bokeh.require("models/text/mathjax/index").tex2svg
}

const SIZES = ["min_border_left", "min_border_right", "axis_label_text_font_size", "major_label_text_font_size", "text_font_size", "line_width", "line_dash", "size"]

export class Figure {
  view = null
  textSize = 13
  #scale = 1

  // A blueprint is a Bokeh document in JSON.
  static async from(blueprint) {
    await bokehLoaded
    return new Figure(Bokeh.require("document").Document.from_json(JSON.parse(blueprint)).roots()[0])
  }

  constructor(model) {
    this.model = model
    model.lod_threshold = null
    // On a touch screen a drag must scroll the page.
    if (matchMedia("(pointer: coarse)").matches) model.toolbar.tools.forEach(tool => tool.active &&= tool.type != "BoxZoomTool")
  }

  async mount(element, onPaint) {
    const views = await Bokeh.require("embed/standalone").add_document_standalone(this.model.document, element)
    this.view = views.get(this.model)
    this.view.repainted.connect(onPaint)
  }

  // The area within the axes, once it has a size: its `bbox` in pixels, and the scales from values to pixels.
  get area() {
    const {bbox, x_scale, y_scale} = this.view?.frame ?? {}
    return bbox?.width > 0 && bbox.height > 0 ? {bbox, x_scale, y_scale} : null
  }

  get ranges() {
    return [this.model.x_range, this.model.y_range].map(({start, end}) => [start, end])
  }

  set ranges(ranges) {
    [this.model.x_range, this.model.y_range].forEach((range, axis) => range.setv({start: ranges[axis][0], end: ranges[axis][1]}))
  }

  // Of the type, the lines and the markers, against the blueprint's.
  set scale(scale) {
    const {model} = this, ratio = scale / this.#scale
    if (ratio == 1) return
    this.#scale = scale
    this.textSize *= ratio
    const scaled = old => typeof old == "number" ? old * ratio : typeof old == "string" ? `${parseFloat(old) * ratio}px`
      : Array.isArray(old) ? old.map(length => Math.round(scaled(length))) : {value: scaled(old.value)}
    const glyphs = model.renderers.flatMap(({glyph, muted_glyph}) => [glyph, muted_glyph]).filter(Boolean)
    for (const part of [model, ...model.below, ...model.left, ...glyphs]) {
      for (const name of SIZES) if (part[name]) part.setv({[name]: scaled(part[name])})
    }
  }

  // Takes the size of its element at once, where Bokeh would wait for the next frame.
  fit() {
    this.view.compute_layout()
  }

  // With the colours that were last set, which Bokeh would take up only after this call.
  get svg() {
    for (const renderer of this.model.renderers) {
      const {glyph, muted_glyph, all_indices} = this.view.views.get_one(renderer)
      for (const view of [glyph, muted_glyph]) view.set_visuals(renderer.data_source, all_indices)
    }
    return this.view.export("svg").canvas
  }

  draw(layers, muted) {
    for (const renderer of this.model.renderers) {
      renderer.muted = muted.includes(renderer.name)
      const data = layers[renderer.name]
      if (data) renderer.data_source.setv({data}, {check_eq: false})
    }
  }

  // `color` gives the colour of a role in the palette, and `layers` the roles of each layer's line and fill.
  recolor(color, layers) {
    const {model} = this, [rule, soft] = [color("rule"), color("soft")]
    for (const axis of [...model.below, ...model.left]) {
      axis.setv({axis_line_color: rule, major_tick_line_color: rule, major_label_text_color: soft, axis_label_text_color: soft})
    }
    for (const grid of model.center.filter(({type}) => type == "Grid")) grid.setv({grid_line_color: color("grid")})
    for (const [index, renderer] of model.renderers.entries()) {
      const [line, fill] = [layers[index].line, layers[index].fill].map(color)
      for (const glyph of [renderer.glyph, renderer.muted_glyph].filter(Boolean)) {
        for (const [name, value] of Object.entries({line_color: line, text_color: line, fill_color: fill})) {
          const old = glyph[name]
          // Bokeh keeps some colours bare and others as {value}. No colour stays no colour.
          if (old && old.value !== null) glyph.setv({[name]: typeof old == "object" ? {value} : value})
        }
      }
    }
  }
}
