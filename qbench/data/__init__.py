"""From files, or a name in the catalogue, to a Dataset."""
