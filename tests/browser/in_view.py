"""All the numbers and words that a page shows, to compare an exported file with the served page."""

import numpy as np

from sparsity_lab.offline.export import DROPPED_BITS

ROUNDING = 2.0 ** (DROPPED_BITS - 24) + 2**-23
"""Half a unit in the last bit that the file keeps, after the rounding to single precision."""
IN_VIEW = """() => {
  const isShown = element => !element.closest("[hidden]")
  const layers = Object.entries(sparsityLab.cards).filter(([, card]) => isShown(card.element)).flatMap(([plot, card]) =>
    card.view.model.renderers.map(({name, data_source: {data}}) => {
      const column = name => data instanceof Map ? data.get(name) : data[name]
      return [`${plot}/${name}`, [[...column("x"), ...column("y")].map(String), [...column("text") ?? []]]]
    }))
  const texts = [...document.querySelectorAll("main :is([data-text], .caption, .note)")].filter(isShown)
  return [Object.fromEntries(layers), texts.map(element => element.innerHTML)]
}"""


def assert_same(state, served):
    """Each is what IN_VIEW gives."""
    assert state[1] == served[1]
    assert state[0].keys() == served[0].keys()
    for name, (numbers, texts) in served[0].items():
        np.testing.assert_allclose(
            np.array(state[0][name][0], float), np.array(numbers, float), ROUNDING, 1e-38, err_msg=name
        )
        assert state[0][name][1] == texts
