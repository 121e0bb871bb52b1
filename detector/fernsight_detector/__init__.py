"""Images in, pupils out."""
