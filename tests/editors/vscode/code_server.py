"""A real VS Code, served on this machine alone, with an extension installed in it."""

import json
import os
import re
import signal
import subprocess
import time
from contextlib import contextmanager, suppress
from urllib.parse import urlencode

from support.tools import code_server

_TIMEOUT_SECONDS = 300
_SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "extensions.ignoreRecommendations": True,
    "git.enabled": False,
    "security.workspace.trust.banner": "never",
    "security.workspace.trust.startupPrompt": "never",
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def _address(process, log):
    deadline = time.monotonic() + _TIMEOUT_SECONDS
    while not (found := re.search(r"listening on http://(127\.0\.0\.1:\d+)/", log.read_text())):
        assert process.poll() is None, log.read_text()
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.05)
    return found[1]


@contextmanager
def serving(vsix, file, home, environment, settings=None, other_extensions=()):
    """Yields the address at which `file` is open, in its folder, which is not trusted. All state is kept in `home`."""
    for name, content in {"User": _SETTINGS | (settings or {}), "Machine": {}}.items():
        (home / "data" / name).mkdir(parents=True)
        (home / "data" / name / "settings.json").write_text(json.dumps(content))
    (home / "config.yaml").write_text("bind-addr: 127.0.0.1:0\nauth: none\n")
    command = [
        *code_server(),
        *("--config", home / "config.yaml", "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"),
        *("--disable-telemetry", "--disable-update-check", "--disable-proxy"),
    ]
    # VSCODE_CLI keeps it from taking a login shell's PATH.
    environment = environment | {"HOME": str(home), "EXTENSIONS_GALLERY": "{}", "VSCODE_CLI": "1"}
    options = {"env": environment, "cwd": file.parent, "stdin": subprocess.DEVNULL}
    installs = [word for each in (vsix, *other_extensions) for word in ("--install-extension", each)]
    subprocess.run([*command, *installs], check=True, timeout=_TIMEOUT_SECONDS, **options)
    with (home / "log").open("w") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log, start_new_session=True, **options)
    try:
        address = _address(process, home / "log")
        payload = json.dumps([["openFile", f"vscode-remote://{address}{file}"]])
        yield f"http://{address}/?{urlencode({'folder': file.parent, 'payload': payload})}"
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
