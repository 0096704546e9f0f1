"""`python -m izidpy`."""

from izidpy.cli import main

if __name__ == "__main__":
    main(prog_name="izidpy")
