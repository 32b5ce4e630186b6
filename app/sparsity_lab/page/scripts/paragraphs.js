// "Copy as text": a paragraph that the server writes, and that ends with the page's own address.

import { currentAddress } from "lab/navigation.js"
import { offerText } from "lab/sharing.js"

export function bindParagraphs(page) {
  for (const button of document.querySelectorAll("[data-paragraph]")) {
    const paragraph = document.querySelector(`[data-text="${button.dataset.paragraph}"]`)
    button.addEventListener("click", async () => {
      // Its numbers must be those of the link.
      while (!page.gate.idle || paragraph.hasAttribute("aria-busy")) await new Promise(requestAnimationFrame)
      if (paragraph.textContent) offerText("Text", `${paragraph.textContent} ${currentAddress(page)}`)
    })
  }
}
