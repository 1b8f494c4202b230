# libxtc.
