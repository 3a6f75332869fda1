from .piecewise import steps as steps
