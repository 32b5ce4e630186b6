// Looks up the states that tabs/recording.py recorded, for the served page and the exported file alike.

import { bytesOf } from "lab/base64.js"
import { fromBytePlanes, withMirrorImage } from "lab/columns.js"

const EMPTY = { x: new Float32Array(), y: new Float32Array(), text: [] }

export function inflated(text) {
  return new Response(new Response(bytesOf(text)).body.pipeThrough(new DecompressionStream("gzip")))
}

// Settings are spelled as in a link. `fixed` has those that stand still, and `stops` the values of the others.
class Recording {
  #items
  #layerAt

  constructor(index, items, layerAt) {
    Object.assign(this, index)
    this.#items = items
    this.#layerAt = layerAt
  }

  has(settings) {
    return (
      Object.entries(this.fixed).every(([name, text]) => settings[name] === text) &&
      Object.entries(this.stops).every(([name, stops]) => stops.includes(settings[name]))
    )
  }

  // In the form of a server's reply, with every layer. Its `values` are only the flags.
  stateAt(settings) {
    const state = { values: {}, texts: {}, plots: {} }
    for (const [plot, names] of Object.entries(this.layers)) {
      state.plots[plot] = { layers: Object.fromEntries(names.map((name) => [name, EMPTY])) }
    }
    for (const { plot, follows, entries } of this.tables) {
      const row = follows.reduce(
        (row, name) => row * this.stops[name].length + this.stops[name].indexOf(settings[name]),
        0,
      )
      const { values, texts = {}, layers = {}, surroundings } = this.#items[entries[row]]
      Object.assign(state.values, values)
      for (const [name, item] of Object.entries(texts)) state.texts[name] = this.#items[item]
      for (const [name, item] of Object.entries(layers)) state.plots[plot].layers[name] = this.#layerAt(item)
      if (plot) Object.assign(state.plots[plot], this.#items[surroundings])
    }
    return state
  }
}

// The recordings in a pack. Equal layers are one object, so the page can tell that it has drawn them.
export async function unpack(pack) {
  const [index, planes] = await Promise.all([inflated(pack.index).json(), inflated(pack.numbers).arrayBuffer()])
  const numbers = fromBytePlanes(new Uint8Array(planes), pack.droppedBits)
  const starts = [0]
  for (const [length, sign] of index.shapes) starts.push(starts.at(-1) + (sign ? Math.ceil(length / 2) : length))
  const column = (at) => withMirrorImage(numbers.subarray(starts[at], starts[at + 1]), ...index.shapes[at])
  const layers = new Map()
  function layerAt(item) {
    const [x, y, text] = index.items[item]
    if (!layers.has(item)) layers.set(item, { x: column(x), y: column(y), ...(text && { text }) })
    return layers.get(item)
  }
  return index.recordings.map((recording) => new Recording(recording, index.items, layerAt))
}
