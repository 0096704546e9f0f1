"""`python -m r_compat` is the `izidpy-r` command."""

from r_compat.cli import main

if __name__ == "__main__":
    main(prog_name="izidpy-r")
