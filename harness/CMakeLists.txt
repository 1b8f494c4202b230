# The guest, and the host program that drives it.
