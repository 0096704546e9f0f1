"""The plots. `izidpy.plot` gathers the public ones."""
