// The served page is the template around this component, and served.js there waits for the model.

export function render({ model }) {
  window.dispatchEvent(new CustomEvent("channel", { detail: model }))
}
