from .counts import outbreaks as outbreaks
from .epidemics import sir as sir
from .epidemics import sir_agents as sir_agents
from .piecewise import steps as steps
from .points import hawkes as hawkes
from .points import poisson_process as poisson_process
