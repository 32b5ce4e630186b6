// Puts a plot's legend entries beside their own lines and markers, wherever they cover least and cannot be mistaken.

const SAMPLE_PX = 6
const ANCHORS = 24
const SIDES = [
  [1, -1],
  [-1, -1],
  [1, 1],
  [-1, 1],
]
const GAP_PX = { line: 3, points: 7 }
// Another line nearer than this could be taken for the label's own.
const CLEAR_PX = 12
const ROUNDING_PX = 1
const COSTS = { outside: 10000, overlap: 300, shared: 50, crossing: 40, nearness: 25, move: 8 }
const LETTER_WIDTH = 0.55

// The layer's points in pixels, as far as they are in view. A line gets one every few pixels.
function sampled({ x, y }, kind, { bbox, x_scale, y_scale }) {
  const [xs, ys] = [x_scale.v_compute(x), y_scale.v_compute(y)]
  const points = []
  let owed = 0
  for (let i = 0; i < xs.length; i++) {
    if (kind === "points") points.push({ x: xs[i], y: ys[i] })
    const length = Math.hypot(xs[i + 1] - xs[i], ys[i + 1] - ys[i])
    // A deep zoom leaves segments of millions of pixels.
    const step = Math.max(SAMPLE_PX, length / 1000)
    if (kind === "points" || !Number.isFinite(length)) continue
    for (; owed < length; owed += step) {
      const share = owed / length
      points.push({ x: xs[i] + share * (xs[i + 1] - xs[i]), y: ys[i] + share * (ys[i + 1] - ys[i]) })
    }
    owed = Math.min(owed - length, SAMPLE_PX)
  }
  return points.filter((point) => bbox.contains(point.x, point.y))
}

function boxesOfText({ x, y, text }, align, size, { x_scale, y_scale }) {
  return text.map((words, i) => {
    const lines = words.split("\n")
    const width = LETTER_WIDTH * size * Math.max(...lines.map(({ length }) => length))
    const height = 1.3 * size * lines.length
    const left = x_scale.compute(x[i]) - width * { left: 0, center: 0.5, right: 1 }[align]
    return { left, top: y_scale.compute(y[i]) - height / 2, width, height }
  })
}

// The upper end of a line that can be dragged, which bears its symbol.
function boxOfHandle({ pixel: [x, y] }, size, bbox) {
  return { left: x - size / 2, top: y, width: size, height: 0.15 * bbox.height + 2 * size }
}

// Up to CLEAR_PX, which most points are beyond.
function distance({ left, top, width, height }, { x, y }) {
  const across = Math.max(left - x, x - left - width, 0)
  if (across >= CLEAR_PX) return CLEAR_PX
  const down = Math.max(top - y, y - top - height, 0)
  return Math.sqrt(across * across + down * down)
}

const overlap = (one, other) =>
  one.left < other.left + other.width + CLEAR_PX &&
  other.left < one.left + one.width + CLEAR_PX &&
  one.top < other.top + other.height + ROUNDING_PX &&
  other.top < one.top + one.height + ROUNDING_PX

// The sum stops once it is past `limit`.
function cost(box, own, { marks, taken, bbox }, limit = Infinity) {
  const isInside = bbox.contains(box.left, box.top) && bbox.contains(box.left + box.width, box.top + box.height)
  if (!isInside) return COSTS.outside
  let total = COSTS.overlap * taken.filter((other) => overlap(box, other)).length
  for (const mark of marks) {
    if (total > limit) break
    let least = CLEAR_PX
    let isShared = false
    for (const point of mark.points) {
      const away = distance(box, point)
      least = Math.min(least, away)
      isShared ||= away < CLEAR_PX && Math.hypot(point.x - box.x, point.y - box.y) < SAMPLE_PX
    }
    if (least < GAP_PX[mark.kind]) total += COSTS.crossing
    if (mark !== own) total += COSTS.nearness * (1 - least / CLEAR_PX) + (isShared ? COSTS.shared : 0)
  }
  return total
}

// A place is a share of the way along the mark, and a side of it. The box keeps the `x` and `y` that it points at.
function boxAt([share, [right, down]], { points, kind }, [width, height]) {
  const { x, y } = points[Math.round(share * (points.length - 1))]
  const gap = GAP_PX[kind] + 1
  const [left, top] = [right > 0 ? x + gap : x - gap - width, down > 0 ? y + gap : y - gap - height]
  return { x, y, left, top, width, height }
}

const PLACES = Array.from({ length: ANCHORS + 1 }, (_, i) => SIDES.map((side) => [i / ANCHORS, side])).flat()

export class Labels {
  #entries
  #layers
  #sizes = new Map()
  #places = new Map()
  #data = {}
  #drawn = ""

  // `entries` are the legend's elements by the name of their layer, and `layers` describe the plot's layers.
  constructor(entries, layers) {
    this.#entries = entries
    this.#layers = layers.filter(({ name, kind, moves }) => kind !== "fill" && (!moves || name in entries))
  }

  // Takes note of the layers whose data are new.
  update(data) {
    Object.assign(this.#data, data)
    if (this.#layers.some(({ name }) => name in data)) this.#drawn = ""
  }

  // `handles` are kept clear, but a label does not run from one that moves.
  place(area, textSize, handles) {
    const { bbox, x_scale, y_scale } = area
    const view = [bbox.width, bbox.height, textSize, document.fonts.status].join()
    const drawn = [view, ...[x_scale, y_scale].flatMap(({ source_range: { start, end } }) => [start, end])].join()
    if (drawn === this.#drawn) return
    this.#drawn = drawn
    const filled = this.#layers.filter(({ name }) => this.#data[name]?.x.length)
    const marks = filled
      .filter(({ kind }) => kind !== "text")
      .map((layer) => ({ ...layer, points: sampled(this.#data[layer.name], layer.kind, area) }))
    const taken = filled
      .filter(({ kind }) => kind === "text")
      .flatMap(({ name, align }) => boxesOfText(this.#data[name], align, textSize, area))
    taken.push(...handles.filter(({ y }) => !y).map((handle) => boxOfHandle(handle, textSize, bbox)))
    // Those with the least choice go first.
    const labelled = marks
      .filter(({ name, minor }) => name in this.#entries && !minor)
      .sort((a, b) => a.points.length - b.points.length)
    const sizes = labelled.map(({ name }) => this.#size(name, view))
    for (const [index, mark] of labelled.entries()) {
      const { style } = this.#entries[mark.name]
      style.setProperty("--seen", mark.points.length ? "visible" : "hidden")
      if (!mark.points.length) continue
      const box = this.#best(mark, sizes[index], { marks, taken, bbox })
      // Lines that have shrunk to one point leave no free place, so their names stack towards the middle.
      const step = (box.y < bbox.top + bbox.height / 2 ? 1 : -1) * (box.height + ROUNDING_PX || 1)
      while (taken.some((other) => overlap(box, other))) box.top += step
      taken.push(box)
      style.setProperty("--at", `${Math.round(box.left)}px ${Math.round(box.top)}px`)
    }
  }

  // Measuring makes the browser lay the page out, so it is done once for each `view`.
  #size(name, view) {
    if (this.#sizes.get(name)?.view !== view) {
      const { offsetWidth, offsetHeight } = this.#entries[name]
      this.#sizes.set(name, { view, size: [offsetWidth, offsetHeight] })
    }
    return this.#sizes.get(name).size
  }

  // A label stays where it was unless another place is clearly better, so that it does not hop about in a drag.
  #best(mark, size, scene) {
    const former = this.#places.get(mark.name)
    let best = former
    let least = former ? cost(boxAt(former, mark, size), mark, scene) - COSTS.move : Infinity
    for (const place of least > 0 ? PLACES : []) {
      const total = cost(boxAt(place, mark, size), mark, scene, least) + Math.abs(place[0] - 0.6)
      if (total < least) [best, least] = [place, total]
    }
    this.#places.set(mark.name, best)
    return boxAt(best, mark, size)
  }
}
