// Typesets each [data-tex] element once it is in view. Bokeh's MathJax bundle is large, so it is fetched only then.

import {loadMathJax} from "lab/bokeh.js"

let mathjax = null

export async function typesetFormulas(addressOfMathJax) {
  const elements = [...document.querySelectorAll("[data-tex]:empty")].filter(element => !element.closest("[hidden]"))
  if (!elements.length) return
  const tex2svg = await (mathjax ??= Promise.resolve(addressOfMathJax()).then(loadMathJax))
  for (const element of elements) {
    const picture = tex2svg(element.dataset.tex, {display: element.tagName != "SPAN"}).querySelector("svg")
    picture.setAttribute("aria-label", element.dataset.tex)
    element.replaceChildren(picture)
  }
}
