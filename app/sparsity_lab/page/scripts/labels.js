// Names a plot's lines where they lie. A name that could be taken for another line's gets a leader to its own.

const SAMPLE_PX = 4
const COLUMN_PX = 16
const ANCHORS = 24
// How far a name stands from its line: beside it, or at the end of a leader. The steps let names stack.
const REACHES_PX = [4, 16, 32, 48, 64, 80]
// Without a leader, every other named line must be this much farther off than the name's own.
const MARGIN_PX = 6
// Lines farther off than this do not matter.
const CLEAR_PX = 14
const TOUCH_PX = { line: 2, points: 7 }
const COSTS = { overlap: 1000, crossing: 45, leader: 20, shared: 40, nearness: 15, cursor: 20, move: 10 }
const LETTER_WIDTH = 0.55

// A place is a share of the way along the line, and a direction from there.
const DIRECTIONS = [-1, 0, 1].flatMap((right) =>
  [-1, 0, 1].filter((down) => right || down).map((down) => [right, down]),
)
const PLACES = Array.from({ length: ANCHORS + 1 }, (_, i) => DIRECTIONS.map((way) => [i / ANCHORS, ...way])).flat()

const contains = ({ left, top, right, bottom }, x, y) => left <= x && x <= right && top <= y && y <= bottom
const dot = (x, y) => ({ left: x, right: x, top: y, bottom: y })

// The layer's points in pixels, as far as they are in the `room`. A line gets one every few pixels.
function sampled({ x, y }, kind, { x_scale, y_scale }, room) {
  const [xs, ys] = [x_scale.v_compute(x), y_scale.v_compute(y)]
  const [points, columns] = [[], []]
  function add(x, y) {
    if (!contains(room, x, y)) return
    const column = Math.floor(x / COLUMN_PX)
    points.push({ x, y })
    columns[column] ??= []
    columns[column].push(points.at(-1))
  }
  let owed = 0
  for (let i = 0; i < xs.length; i++) {
    const [across, down] = [xs[i + 1] - xs[i], ys[i + 1] - ys[i]]
    const length = Math.sqrt(across * across + down * down)
    if (kind === "points" || !Number.isFinite(length)) {
      add(xs[i], ys[i])
      owed = 0
      continue
    }
    // A deep zoom leaves segments of millions of pixels.
    const step = Math.max(SAMPLE_PX, length / 1000)
    for (; owed < length; owed += step) add(xs[i] + (owed / length) * across, ys[i] + (owed / length) * down)
    owed = Math.min(owed - length, SAMPLE_PX)
  }
  return { points, columns }
}

function boxesOfText({ x, y, text }, align, size, { x_scale, y_scale }) {
  return text.map((words, i) => {
    const lines = words.split("\n")
    const width = LETTER_WIDTH * size * Math.max(...lines.map(({ length }) => length))
    const left = x_scale.compute(x[i]) - width * { left: 0, center: 0.5, right: 1 }[align]
    const [middle, half] = [y_scale.compute(y[i]), 0.6 * size * lines.length]
    return { left, right: left + width, top: middle - half, bottom: middle + half }
  })
}

// From a box to the nearest point of a mark, up to CLEAR_PX.
function distance({ left, top, right, bottom }, { columns }) {
  let least = CLEAR_PX * CLEAR_PX
  for (let column = Math.floor((left - CLEAR_PX) / COLUMN_PX); column * COLUMN_PX < right + CLEAR_PX; column++) {
    for (const { x, y } of columns[column] ?? []) {
      const across = Math.max(left - x, x - right, 0)
      const down = Math.max(top - y, y - bottom, 0)
      least = Math.min(least, across * across + down * down)
    }
  }
  return Math.sqrt(least)
}

// Names on one row need a space between them.
const overlap = (one, other) =>
  one.left < other.right + 8 && other.left < one.right + 8 && one.top < other.bottom && other.top < one.bottom

// The box of a name, with the `anchor` on its line and the `tip` of the box that faces it.
function boxAt([share, right, down], reach, { points, size: [width, height] }) {
  const anchor = points[Math.round(share * (points.length - 1))]
  const tip = { x: anchor.x + right * reach, y: anchor.y + down * reach }
  const [left, top] = [tip.x + ((right - 1) * width) / 2, tip.y + ((down - 1) * height) / 2].map(Math.round)
  return { left, top, right: left + width, bottom: top + height, anchor, tip, hasLeader: reach > REACHES_PX[0] }
}

const costOfReach = (reach) => (reach > REACHES_PX[0] ? COSTS.leader + reach : 0)

// Infinite where the name would mislead or stick out. The sum stops once it is past `limit`.
function cost(box, own, { marks, taken, room }, limit) {
  if (!contains(room, box.left, box.top) || !contains(room, box.right, box.bottom)) return Infinity
  const { x, y } = box.anchor
  const near = distance(box, own)
  let total = near < TOUCH_PX.line ? COSTS.crossing : 0
  const middle = dot((x + box.tip.x) / 2, (y + box.tip.y) / 2)
  for (const other of taken) {
    total += overlap(box, other) ? COSTS.overlap : box.hasLeader && overlap(middle, other) ? COSTS.crossing : 0
  }
  for (const mark of marks) {
    if (total > limit) break
    if (mark === own) continue
    const away = distance(box, mark)
    total += (away < TOUCH_PX[mark.kind] ? COSTS.crossing : 0) + COSTS.nearness * (1 - away / CLEAR_PX)
    if (!mark.isNamed) continue
    if (!box.hasLeader && away < near + MARGIN_PX) return Infinity
    // A leader should end where its line runs alone.
    const apart = box.hasLeader ? distance(dot(x, y), mark) : CLEAR_PX
    total += COSTS.shared * Math.max(1 - apart / (MARGIN_PX + SAMPLE_PX), 0)
  }
  return total
}

// Each write makes the browser restyle the element, so only changes are written.
function restyle(element, style) {
  for (const [name, value] of Object.entries(style)) if (element.style[name] !== value) element.style[name] = value
}

function show(entry, box) {
  restyle(entry, box ? { visibility: "inherit", translate: `${box.left}px ${box.top}px` } : { visibility: "hidden" })
  const leader = entry.lastElementChild
  if (!box?.hasLeader) return restyle(leader, { display: "none" })
  const { tip, anchor, left, top } = box
  const [across, down] = [anchor.x - tip.x, anchor.y - tip.y]
  restyle(leader, {
    display: "block",
    width: `${Math.hypot(across, down)}px`,
    translate: `${tip.x - left}px ${tip.y - top}px`,
    rotate: `${Math.atan2(down, across)}rad`,
  })
}

export class Labels {
  #entries
  #layers
  #sizes = new Map()
  #observer
  #places = new Map()
  #data = {}
  #marks = new Map()
  #view = ""
  #isPlaced = false
  #surroundings = null

  // `entries` are the legend's elements by the name of their layer, and `layers` describe the plot's layers.
  constructor(entries, layers) {
    this.#entries = entries
    this.#layers = layers.filter(({ kind, moves }) => kind !== "fill" && !moves)
    // The browser reports sizes when it has laid the page out anyway. To ask for them would force it to.
    this.#observer = new ResizeObserver((reports) => {
      for (const {
        target,
        borderBoxSize: [size],
      } of reports) {
        if (size.inlineSize) this.#sizes.set(target, [Math.ceil(size.inlineSize), Math.ceil(size.blockSize)])
      }
      this.#isPlaced = false
      // A plot that has just been hidden has no area.
      if (this.#surroundings?.[2].every(({ card }) => card.area)) this.place(...this.#surroundings)
    })
    for (const entry of Object.values(entries)) if (entry.closest(".direct")) this.#observer.observe(entry)
  }

  // Takes note of the layers whose data are new.
  update(data) {
    Object.assign(this.#data, data)
    for (const { name } of this.#layers.filter(({ name }) => name in data)) {
      this.#marks.delete(name)
      this.#isPlaced = false
    }
  }

  // `handles` are kept clear, but a name does not run from one that moves.
  place(area, textSize, handles) {
    if (!this.#surroundings) for (const { element } of handles) this.#observer.observe(element.firstElementChild)
    this.#surroundings = [area, textSize, handles]
    const { left, top, right, bottom } = area.bbox
    // A tour's question may cover what lies beyond α.
    const curtain = document.documentElement.dataset.cover === "ahead" && handles.find(({ x }) => x === "alpha")
    const room = { left, top, bottom, right: curtain ? Math.min(curtain.pixel[0], right) : right }
    const ranges = [area.x_scale, area.y_scale].flatMap(({ source_range: { start, end } }) => [start, end])
    const view = [...Object.values(room), ...ranges].join()
    if (view !== this.#view) this.#marks.clear()
    else if (this.#isPlaced) return
    this.#view = view
    this.#isPlaced = true

    const filled = this.#layers.filter(({ name }) => this.#data[name]?.x.length)
    const marks = filled.filter(({ kind }) => kind !== "text").map((layer) => this.#mark(layer, area, room))
    const taken = filled
      .filter(({ kind }) => kind === "text")
      .flatMap(({ name, align }) => boxesOfText(this.#data[name], align, textSize, area))
    const cursors = handles.map(({ pixel: [x] }) => ({ left: x, right: x, top, bottom }))
    for (const [index, { element }] of handles.entries()) {
      const [width, height] = this.#sizes.get(element.firstElementChild) ?? [0, 0]
      taken.push({
        left: cursors[index].left - height / 2,
        right: cursors[index].left + width,
        top,
        bottom: top + height,
      })
    }
    // Those with the least choice go first.
    for (const mark of marks.toSorted((one, other) => one.points.length - other.points.length)) {
      const entry = this.#entries[mark.name]
      mark.size = this.#sizes.get(entry)
      if (!mark.size) continue
      const box = mark.points.length ? this.#best(mark, { marks, taken, room, cursors }) : null
      if (box) taken.push(box, dot((box.anchor.x + box.tip.x) / 2, (box.anchor.y + box.tip.y) / 2))
      show(entry, box)
    }
  }

  #mark({ name, kind }, area, room) {
    if (!this.#marks.has(name)) {
      const isNamed = kind === "line" && name in this.#entries
      this.#marks.set(name, { name, kind, isNamed, ...sampled(this.#data[name], kind, area, room) })
    }
    return this.#marks.get(name)
  }

  // A name stays where it was unless another place is clearly better, so that it does not hop about in a drag.
  #best(mark, scene) {
    let best = this.#places.get(mark.name)
    let least = best ? cost(boxAt(...best, mark), mark, scene, Infinity) + costOfReach(best[1]) - COSTS.move : Infinity
    for (const reach of REACHES_PX) {
      for (const place of least > costOfReach(reach) ? PLACES : []) {
        const box = boxAt(place, reach, mark)
        const onCursor = scene.cursors.some((cursor) => overlap(box, cursor))
        const start = costOfReach(reach) + (onCursor ? COSTS.cursor : 0) + 4 * Math.abs(place[0] - 0.6)
        const total = start < least ? start + cost(box, mark, scene, least - start) : Infinity
        if (total < least) [best, least] = [[place, reach], total]
      }
    }
    this.#places.set(mark.name, best)
    return least < Infinity ? boxAt(...best, mark) : null
  }
}
