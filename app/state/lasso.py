"""The settings of the Lasso tab."""

import param


class LassoSettings(param.Parameterized):
    pass
