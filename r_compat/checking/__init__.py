"""Checks izidpy's numbers against R's packages."""
