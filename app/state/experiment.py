"""The settings of the Experiment tab."""

import param


class ExperimentSettings(param.Parameterized):
    pass
