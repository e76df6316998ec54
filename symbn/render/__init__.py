"""Documents from worked solutions. `compose` lays a sheet out as blocks, and each output format prints those."""
