"""The tables of docs/figures.md, in the order in which they are made.

To add one, write a function that returns Markdown, list it here, and give it a place on the page.
"""

from importlib import import_module
from typing import NamedTuple


class Table(NamedTuple):
    """`seconds` is the usual wall time on two cores. A `timed` table runs with nothing else."""

    source: str
    seconds: int
    timed: bool = False
    routine: bool = True

    def make(self):
        module, function = self.source.split(".")
        return getattr(import_module(f"benchmarks.{module}"), function)()

    @property
    def patience(self):
        """With room for a slow machine, and for compiling."""
        return 3 * self.seconds + 120


def timed(source, seconds, *, routine=True):
    return Table(source, seconds, True, routine)


TABLES = {
    "segment-peers": timed("offline_speed.segments", 90),
    "r-changepoint": timed("offline_speed.beside_r", 20),
    "detect-peers": timed("offline_speed.defaults", 10),
    "event-peers": timed("event_speed.beside_peers", 10),
    "monitor-peers": timed("monitor_speed.beside_peers", 10),
    "bayes-peers": timed("bayes_speed.beside_peers", 35),
    "band-peers": timed("band_speed.beside_peers", 35),
    "ecp": timed("effects_speed.beside_ecp", 20),
    "mongodb": timed("effects_speed.beside_mongodb", 20),
    "ripser": timed("topology_speed.beside_ripser", 5),
    "giotto": timed("topology_speed.beside_giotto", 15),
    "otava": timed("fleet_speed.beside_otava", 25),
    "functions": timed("inventory.functions", 80),
    "monitors": timed("inventory.monitors", 20),
    "commands": timed("commands.at_three_sizes", 160),
    "large-files": timed("commands.large_files", 35),
    "large-inputs": timed("scaling.large_inputs", 75),
    "causal-queries": timed("effects_speed.causal_queries", 5),
    "fleet-cores": timed("fleet_speed.cores", 30),
    "fleet-pages": timed("fleet_speed.pages", 35),
    "fleet-large": timed("fleet_speed.large", 600, routine=False),
    "detect-false": Table("accuracy.false_table", 95),
    "detect-power": Table("accuracy.power_table", 15),
    "detect-coverage": Table("accuracy.coverage_table", 10),
    "tcpd": Table("tcpd.scores", 25),
    "event-false": Table("event_accuracy.false_table", 20),
    "event-power": Table("event_accuracy.power_table", 5),
    "event-study": Table("event_study.study", 45),
    "waves": Table("event_accuracy.waves_table", 5),
    "monitor-false": Table("monitoring.false_table", 20),
    "monitor-delays": Table("monitoring.delay_table", 2),
    "run-lengths": Table("monitoring.run_length_table", 40),
    "bayes-false": Table("bayes_accuracy.false_table", 100),
    "bayes-power": Table("bayes_accuracy.power_table", 20),
    "band-coverage": Table("band_coverage.coverage_table", 65),
    "real-ensembles": Table("real_ensembles.checks", 3),
    "e-divisive": Table("effect_accuracy.divisive_table", 30),
    "single-change": Table("effect_accuracy.single_table", 35),
    "impact": Table("effect_accuracy.impact_table", 35),
    "tipping-states": Table("topology_accuracy.states", 60),
    "tipping-false": Table("topology_accuracy.false_table", 45),
    "tipping-power": Table("topology_accuracy.power_table", 20),
    "mocap": Table("topology_accuracy.mocap", 2),
    "gate": Table("fleets.trips_table", 75),
}
