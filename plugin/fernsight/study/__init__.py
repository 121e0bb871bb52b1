"""The reports of `fernsight evaluate`."""
