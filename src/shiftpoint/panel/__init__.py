"""Many series through one analysis."""

lazy from shiftpoint.panel.clustering import Tree, tree
lazy from shiftpoint.panel.many import detect_many
lazy from shiftpoint.panel.regressions import Gate, gate
lazy from shiftpoint.panel.result import Panel

__all__ = ["Gate", "Panel", "Tree", "detect_many", "gate", "tree"]
