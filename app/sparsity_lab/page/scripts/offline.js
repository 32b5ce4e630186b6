// The page as an exported file: each request is answered from tables that came with it.

import {bindNavigation} from "lab/navigation.js"
import {States} from "lab/nearest.js"
import {Page} from "lab/page.js"
import {unpack} from "lab/unpack.js"

const lecture = JSON.parse(document.getElementById("lecture").textContent), {stops} = lecture

class OfflinePage extends Page {
  // A sweep or a drag may leave a step's settings at its first move, and the notice of that must outlast the next.
  request(step) {
    const moved = Object.keys(step.set ?? {}).join()
    super.request(step, Boolean(moved) && moved == this.lastMoved)
    this.lastMoved = moved
  }

  // A handle can point between the values that the file has.
  set(values) {
    super.set(Object.fromEntries(Object.entries(values).map(([name, text]) => [name, stops[name] ? states.nearestStop(name, text) : text])))
  }
}

const page = window.sparsityLab = new OfflinePage()
const states = new States(lecture, page.values)
let state = {values: page.values}

// An arrow key moves a handle by a whole stop, since a few pixels would snap back to where it was.
for (const handle of Object.values(page.cards).flatMap(card => card.handles)) {
  handle.nudge = ([right]) => {
    const values = stops[handle.x], here = Number(page.values[handle.x]), way = right * handle.sign
    const next = way > 0 ? values.find(value => value > here) : values.findLast(value => value < here)
    if (way && next) page.set({[handle.x]: next})
  }
}

page.request({open: location.search})
bindNavigation(page)

const {tables, blueprints, items, column} = await unpack(lecture.pack)
const drawn = new Map()

function lookUp(table) {
  const {follows, entries} = tables[table], {scene, values} = state
  const row = follows.reduce((row, name) => row * stops[name].length + stops[name].indexOf(values[name]), 0)
  return items[scene ? scene.entries[values.compare][table] : entries[row]]
}

function changeOf(plot) {
  const [surroundings, ...entries] = lookUp(plot), layers = {}
  page.cards[plot].layers.forEach(({name}, position) => {
    const [x, y, text] = entries[position], key = JSON.stringify(entries[position])
    if (drawn.get(`${plot}/${name}`) != key) layers[name] = {x: column(x), y: column(y), ...(text && {text})}
    drawn.set(`${plot}/${name}`, key)
  })
  return {...items[surroundings], layers, blueprint: blueprints[plot]}
}

function answer({id, steps}) {
  const notices = []
  for (const {set, open = ""} of steps) {
    // Reset, the only action, opens the empty link.
    state = set ? states.nearest({...state.values, ...set}) : states.open(open, state.values.theme)
    notices.push(...state.notices)
  }
  const {values} = state, plots = Object.fromEntries(Object.keys(blueprints).map(plot => [plot, changeOf(plot)]))
  return {id, values, notices, link: states.query(values), texts: lookUp("texts"), plots}
}

page.gate.connect(request => page.receive(answer(request)))
