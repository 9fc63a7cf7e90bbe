"""`python -m pyembed` is the `pyembed` command."""

from pyembed.cli import main

if __name__ == "__main__":
    raise SystemExit(main())
