// The page in a frame of its own, so that its styles and its copy of Bokeh leave the host's alone.

const RETRY_MS = 1000
// Bokeh's bundles come over the channel, so they need no network and no room in a saved notebook. Views share them.
const bundles = new Map()

const newName = () => crypto.getRandomValues(new Uint32Array(2)).join("-")

function fetchFile(model, file, page = newName()) {
  return new Promise((resolve) => {
    model.on("msg:custom", function listen([to, text]) {
      if (to !== page) return
      model.off("msg:custom", listen)
      resolve(text)
    })
    model.send_msg(JSON.stringify({ page, file }))
  })
}

// A notebook drops what is sent before its channel is open.
function answered(model) {
  const page = newName()
  const knocking = setInterval(() => model.send_msg(JSON.stringify({ page })), RETRY_MS)
  model.on("remove", () => clearInterval(knocking))
  return fetchFile(model, undefined, page).then(() => clearInterval(knocking))
}

async function addressOf(model, bundle) {
  if (!bundles.has(bundle)) {
    const source = await fetchFile(model, bundle)
    bundles.set(bundle, URL.createObjectURL(new Blob([source], { type: "text/javascript" })))
  }
  return bundles.get(bundle)
}

function hasLightText(element) {
  const [red, green, blue] = getComputedStyle(element)
    .color.match(/[\d.]+/g)
    .map(Number)
  return red + green + blue > 384
}

export function render({ model, el }) {
  el.textContent = "Sparsity Lab is waiting for Python. In a notebook that was only opened, run this cell."
  const frame = Object.assign(document.createElement("iframe"), { title: "Sparsity Lab", allow: "clipboard-write" })
  frame.style.cssText = "display: block; width: 100%; height: 100%; border: 0"
  frame.host = { model, newName, addressOf: (bundle) => addressOf(model, bundle), isDark: () => hasLightText(el) }
  answered(model).then(async () => {
    frame.srcdoc = await fetchFile(model, "page")
    el.replaceChildren(frame)
  })
}
