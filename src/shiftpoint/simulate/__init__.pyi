from .counts import outbreaks as outbreaks
from .piecewise import steps as steps
from .points import hawkes as hawkes
from .points import poisson_process as poisson_process
