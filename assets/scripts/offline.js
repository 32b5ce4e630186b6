// The page as an exported file: each request is answered from tables that came with it.

import {nearestIndex, toNumber} from "lab/controls.js"
import {Page} from "lab/page.js"
import {unpack} from "lab/unpack.js"

const {stops, figures, pack} = JSON.parse(document.getElementById("lecture").textContent)

function nearestStop(name, text) {
  if (!stops[name] || stops[name].includes(text)) return text
  return stops[name][nearestIndex(stops[name].map(toNumber), toNumber(text))]
}

class OfflinePage extends Page {
  // A handle can point between the values that the file has.
  set(values) {
    super.set(Object.fromEntries(Object.entries(values).map(([name, text]) => [name, nearestStop(name, text)])))
  }
}

const page = window.sparsityLab = new OfflinePage()
const start = page.values

// An arrow key moves a handle by a whole stop, since a few pixels would snap back to where it was.
for (const handle of Object.values(page.cards).flatMap(card => card.handles)) {
  handle.nudge = ([right]) => {
    const values = stops[handle.x], next = values[values.indexOf(page.values[handle.x]) + right * handle.sign]
    if (next) page.set({[handle.x]: next})
  }
}

await Promise.all(figures.map(figure => Bokeh.embed.embed_item(JSON.parse(figure), "figures")))
Bokeh.documents.forEach(bokehDocument => page.adoptFigures(bokehDocument))

const {texts, plots, items, column} = await unpack(pack)
const drawn = new Map()
let values = start

function lookUp({follows, entries}) {
  return items[entries[follows.reduce((row, name) => row * stops[name].length + stops[name].indexOf(values[name]), 0)]]
}

// Returns the plot's surroundings.
function draw(figure) {
  const [surroundings, ...layers] = lookUp(plots[figure.name])
  figure.renderers.forEach(({data_source}, position) => {
    const [x, y, text] = layers[position], key = JSON.stringify(layers[position])
    if (drawn.get(data_source) == key) return
    drawn.set(data_source, key)
    data_source.data = {x: column(x), y: column(y), ...(text && {text})}
  })
  return items[surroundings]
}

function answer({id, steps}) {
  for (const {set, action} of steps) values = action == "reset" ? {...start, theme: values.theme} : {...values, ...set}
  const surroundings = Object.entries(page.cards).map(([name, card]) => [name, draw(card.view.model)])
  return {id, values, texts: lookUp(texts), plots: Object.fromEntries(surroundings)}
}

page.gate.connect(request => page.receive(answer(request)))
