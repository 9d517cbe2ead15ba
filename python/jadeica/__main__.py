"""`python -m jadeica` is the `jadeica` command."""

from ._cli import main

if __name__ == "__main__":
    main(prog_name="jadeica")
