import os
import subprocess
from pathlib import Path

import pytest

from support.tools import ROOT, chromium, code_server, node


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    """Returns the extension in `$VSIX`, or else builds one."""
    node(), code_server(), chromium()
    if built := os.environ.get("VSIX"):
        return Path(built)
    folder = tmp_path_factory.mktemp("vsix")
    subprocess.run([ROOT / "scripts/vsix", folder], check=True, stdin=subprocess.DEVNULL, timeout=900)
    return folder / "omp-acc-lsp.vsix"
