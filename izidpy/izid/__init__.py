"""iZID's twelve functions: R's names and argument rules over `izidpy.counts`."""
