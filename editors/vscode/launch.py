"""Starts the bundled server. With `python -I -S`, only the standard library and the folder beside this are imported."""

import runpy
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).with_name("bundled")))
runpy.run_module("omp_acc_lsp", run_name="__main__")
