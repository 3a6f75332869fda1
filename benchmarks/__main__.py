"""Remake the tables of docs/figures.md. Each is written as soon as it is done."""

import argparse
import os
import signal
import sys
import time
import traceback
from datetime import date

from benchmarks.tables import TABLES

QUICK_EFFORT = "0.01"


def options():
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    flag = {"action": "store_true"}
    parser.add_argument("names", nargs="*", metavar="NAME", help="remake only these tables")
    parser.add_argument("--quick", **flag, help="tiny runs, written to build/figures.md instead")
    parser.add_argument("--list", **flag, help="list the tables and their usual seconds")
    parser.add_argument("--install", **flag, help="set up the peers that need their own Python")
    given = parser.parse_args()
    if unknown := set(given.names) - set(TABLES):
        parser.error(f"no table is named {min(unknown)!r}; --list shows the names")
    return given


def main():
    given = options()
    if given.quick:
        os.environ.setdefault("SHIFTPOINT_EFFORT", QUICK_EFFORT)
    # Only now, since these read the environment as they load.
    from benchmarks.harness import settings

    os.environ.update(settings.ONE_THREAD, MPLBACKEND="agg")
    names = given.names or [name for name, table in TABLES.items() if table.routine]
    if given.install:
        from benchmarks.harness.peers import install

        return install()
    if given.list:
        for name, table in TABLES.items():
            print(f"{name:<20}{table.seconds:>5}{'' if table.routine else '  only when named'}")
        return print(f"{'a run':<20}{sum(TABLES[name].seconds for name in names):>5}")
    if failed := [name for name in names if not remake(name)]:
        return f"These failed, and keep their old content: {' '.join(failed)}"
    return None


def remake(name):
    """Tell whether all went well, which it has if the table only lacks its data or peer."""
    from benchmarks.harness import page, workers
    from benchmarks.harness.settings import OUTPUT, QUICK, Absent
    from shiftpoint.io.writing import write

    table, start, target = TABLES[name], time.perf_counter(), OUTPUT / page.PAGE.name
    OUTPUT.mkdir(exist_ok=True)
    signal.signal(signal.SIGALRM, give_up)
    signal.alarm(table.patience)
    try:
        content = workers.alone(table.make) if table.timed else table.make()
    except Exception as error:
        if isinstance(error, Absent) or is_absent_peer(error):
            print(f"{name}: kept as it was: {error}", file=sys.stderr)
            return True
        print(f"{name}: FAILED\n{traceback.format_exc()}", file=sys.stderr)
        workers.stop_workers()
        return False
    finally:
        signal.alarm(0)
    stamp = f"Table `{name}`, {date.today()}." + f" {page.QUICK_MARK}" * QUICK
    newest = max(filter(os.path.exists, (page.PAGE, target)), key=os.path.getmtime)
    write(target, page.updated(newest.read_text(), name, f"{content}\n\n{stamp}").encode())
    print(f"{name}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return True


def is_absent_peer(error):
    ours = "shiftpoint", "benchmarks"
    return isinstance(error, ModuleNotFoundError) and not (error.name or "").startswith(ours)


def give_up(*_):
    raise RuntimeError("the table took far longer than it should")


if __name__ == "__main__":
    sys.exit(main())
