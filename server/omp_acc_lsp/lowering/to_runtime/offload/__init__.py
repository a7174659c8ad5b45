"""Lowers the host's side of the `target` constructs.

`maps.py` reads their maps, and `arrays.py` writes the arrays by which the runtime takes those. `launch.py` starts a
kernel, whose sizes `sizes.py` finds. `scheduling.py` puts any of this in a task. `symbols.py` adds the globals.
"""
