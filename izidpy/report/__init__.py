"""Plots and the HTML report. This layer draws results and computes no statistics."""
