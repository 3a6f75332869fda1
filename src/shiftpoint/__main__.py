"""`python -m shiftpoint` is the command."""

from shiftpoint.cli.app import main

if __name__ == "__main__":
    main()
