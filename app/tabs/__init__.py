"""The tabs, in the order of the menu."""

from .base import Tab
from .experiment import Experiment
from .explore import Explore
from .lasso import Lasso
from .paper import Paper
from .theory import Theory

TABS: dict[str, type[Tab]] = {tab.name: tab for tab in (Explore, Theory, Experiment, Lasso, Paper)}
