"""From the Johns Hopkins case table to a tree of regions, following Bhaduri's article on waves.

    python examples/covid_waves.py time_series_covid19_confirmed_global.csv [FOLDER]

The figures in the manual are for the table as it stood on 30 May 2021. Pictures go to FOLDER.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib import pyplot

import shiftpoint
from shiftpoint import events
from shiftpoint.metrics import hausdorff

SOURCE = (
    "Get time_series_covid19_confirmed_global.csv from the JHU CSSE COVID-19 Data (CC BY 4.0), "
    "https://github.com/CSSEGISandData/COVID-19, in csse_covid_19_data/csse_covid_19_time_series."
)
ARTICLE_DAYS = 487
PRINTED_CHANGES = {
    "India": [165, 168, 215, 416, 436, 447],
    "United Kingdom": [69, 70, 235, 238, 247, 248],
    "South Africa": [147, 196, 323, 358, 486],
}

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("cases", nargs="?", help=SOURCE)
parser.add_argument("folder", nargs="?", default=".", type=Path)
options = parser.parse_args()
if options.cases is None:
    parser.error(f"this example needs outside data. {SOURCE}")
try:
    table = shiftpoint.read(options.cases)
except shiftpoint.InputError as error:
    parser.error(f"{error}. {SOURCE}")
if "Country/Region" not in table.columns:
    parser.error(f"{options.cases} has no column Country/Region. {SOURCE}")
options.folder.mkdir(parents=True, exist_ok=True)


def daily(country):
    """New cases on the days 1 to 487, counted from 22 January 2020."""
    rows = table.filter(pl.col("Country/Region") == country, pl.col("Province/State").is_null())
    return np.diff(rows["value"])[:ARTICLE_DAYS]


def save(result, name):
    figure = result.plot().figure
    figure.savefig(options.folder / f"{name}.png", dpi=150)
    pyplot.close(figure)


print("1. Days above the median are events, and the sequential procedure raises alarms.")
for country, printed in PRINTED_CHANGES.items():
    high_days = events.exceedances(daily(country))
    alarms = events.detect(high_days, method="sequential")
    print(f"   {country}: median {high_days.settings['threshold']:,.0f}")
    print(f"     alarms {[alarm.time for alarm in alarms]}; the article has {printed}")
    print(f"     the default finds {[change.time for change in events.detect(high_days)]}")
    save(alarms, f"alarms-{country.lower().replace(' ', '-')}")

print("2. A forecast from the last regime: days on which US cases lie between their quartiles.")
cases = daily("US")
band = np.quantile(cases, [0.25, 0.75])
known = events.detect(events.exceedances(cases[:459], band=band))
forecast = known.forecast(30, since=392)
rows = table.filter(pl.col("Country/Region") == "US")
actual = len(events.exceedances(np.diff(rows["value"])[459:489], band=band))
print(f"   since day 392: {forecast.estimate:.3f}; whole history: {forecast.whole_history:.2f}")
print(f"   actual: {actual}; the default finds {len(known)} changes, so day 392 is an input")
save(known, "us-band")
save(known.events, "us-barcode")

print("3. How unlike their past are the UK's high days after their change?")
contrast = events.detect(events.exceedances(daily("United Kingdom"))).contrast()
print(*(f"   {line}" for line in contrast.lines()), sep="\n")
save(contrast, "uk-contrast")

print("4. Distances between change sets.")
waves = shiftpoint.detect_many(table, method=shiftpoint.waves, cumulative=True)
onsets = {country: [wave.onset for wave in waves[country]] for country in PRINTED_CHANGES}
for country in ("United Kingdom", "South Africa"):
    printed, ours = (hausdorff(sets["India"], sets[country]) for sets in (PRINTED_CHANGES, onsets))
    print(f"   India to {country}: {printed:g} for the printed sets, {ours:g} for our onsets")

print("5. The waves of every region, and their tree.")
tree = shiftpoint.panel.tree(waves)
print(waves["India"], tree, sep="\n")
save(waves["India"], "waves-india")
save(tree, "tree")
