// A plot cannot repaint while a page is laid out for paper, so a vector picture of it stands in. See print.css.

const HEIGHT_PX = 310
const WIDTH_PX = { half: 440, whole: 900 }
const WHOLE_ROW = ".enlarged, .wide, .wide .card:only-child, .cards > :nth-child(odd):last-child:not(.wide ~ *)"

function addPicture(card) {
  const width = WIDTH_PX[card.element.matches(WHOLE_ROW) ? "whole" : "half"]
  const usual = Number(getComputedStyle(card.element).getPropertyValue("--printed-height")) || HEIGHT_PX
  const height = card.element.matches(".enlarged") ? 2 * HEIGHT_PX : usual
  const picture = card.picture(width, height)
  picture.setAttribute("viewBox", `0 0 ${width} ${height}`)
  picture.classList.add("printed")
  card.part(".stage").append(picture)
}

function removePictures() {
  for (const picture of document.querySelectorAll(".printed")) picture.remove()
}

export function bindPrinting(cards) {
  const { dataset } = document.documentElement
  window.addEventListener("beforeprint", () => {
    const inView = cards.filter((card) => card.area && !card.element.closest("[hidden]"))
    const recolor = (theme) => {
      dataset.theme = theme
      for (const card of inView) card.recolor()
    }
    const { theme } = dataset
    removePictures()
    recolor("light")
    inView.forEach(addPicture)
    recolor(theme)
  })
  window.addEventListener("afterprint", removePictures)
}
