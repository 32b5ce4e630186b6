// The Plan tab's two buttons that reach outside the page: a paragraph to copy, and a file to upload.

import { offerText } from "lab/sharing.js"

// As base64 this is well within what a server or a notebook takes in one message.
const PIECE_BYTES = 1_500_000

async function until(condition) {
  while (!condition()) await new Promise((resolve) => setTimeout(resolve, 15))
}

function base64Of(blob) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(reader.result.split(",")[1] ?? "")
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(blob)
  })
}

// One piece to a request, so that the controls still answer in between. It ends if the visitor leaves the tab.
async function upload(page, file) {
  const { tab } = page.values
  for (let start = 0; start < Math.max(file.size, 1); start += PIECE_BYTES) {
    const piece = await base64Of(file.slice(start, start + PIECE_BYTES))
    if (page.values.tab !== tab) return page.notify(["The upload stopped, because you left its tab."])
    page.gate.submit({ action: `upload ${start} ${file.size} ${piece}` })
    await until(() => page.gate.idle)
  }
}

export function bindPlanning(page) {
  for (const button of document.querySelectorAll("[data-paragraph]")) {
    const paragraph = document.querySelector(`[data-text="${button.dataset.paragraph}"]`)
    button.addEventListener("click", async () => {
      // Its numbers must be those of the controls.
      await until(() => page.gate.idle && !paragraph.hasAttribute("aria-busy"))
      if (paragraph.textContent) offerText("Text", paragraph.textContent)
    })
  }
  for (const button of document.querySelectorAll("[data-upload]")) {
    const chooser = button.nextElementSibling
    const most = Number(button.dataset.upload)
    button.addEventListener("click", () => chooser.click())
    chooser.addEventListener("change", async () => {
      const [file] = chooser.files
      chooser.value = ""
      if (!file) return
      const tooLarge = `${file.name} is over the limit of ${most / 1e6} MB. Give it to sparsity-lab plan --pilot.`
      page.notify(file.size > most ? [tooLarge] : [])
      if (file.size > most) return
      button.disabled = true
      await upload(page, file).catch((error) => page.notify([`${file.name} could not be read: ${error.message}`]))
      button.disabled = false
    })
  }
}
