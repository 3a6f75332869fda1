"""The command's entry point, which `python -m shiftpoint` also runs."""

import sys

from shiftpoint.cli.process import run
lazy from shiftpoint.cli.app import command_line


def main() -> None:
    # The lambda puts off the import until Ctrl-C is handled.
    sys.exit(run(lambda: command_line()))


if __name__ == "__main__":
    main()
