import pytest

from omp_acc_lsp.analysis.reporting.settings import FILE_NAME, Settings, SettingsError, settings_for
from omp_acc_lsp.rules.findings import Severity


def test_only_the_nearest_file_counts(tmp_path):
    (tmp_path / "a/b").mkdir(parents=True)
    (tmp_path / FILE_NAME).write_text('llvm = 21\n[rules]\nunknown-op = "off"\nsyntax-error = "hint"\n')
    assert settings_for(tmp_path / "a/b") == Settings("21", {"unknown-op": None, "syntax-error": Severity.HINT})
    (tmp_path / "a" / FILE_NAME).write_bytes(b'\xef\xbb\xbfllvm = "main"\r\n')
    assert settings_for(tmp_path / "a/b") == Settings("main")
    assert settings_for(tmp_path / "a/..").release == "21"


@pytest.mark.parametrize(
    ("contents", "reason"),
    [
        (b"lvm = 21", "a key must be `llvm` or `rules`, not `lvm`; did you mean `llvm`?"),
        (b"llvm = 19", "`llvm` must be `auto`, `20`, `21`, `22`, `23` or `main`, not `19`"),
        (b"llvm = [21]", "`llvm` must be"),
        (b"rules = 1", "`rules` must be a table"),
        (b'rules.unknown-ops = "off"', "there is no rule named `unknown-ops`; did you mean `unknown-op`?"),
        (b'rules.unknown-op = "warn"', "`hint` or `off`, not `warn`; did you mean `warning`?"),
        (b"llvm = auto", "(at line 1, column 8)"),
        (b"# caf\xe9", "can't decode"),
    ],
)
def test_a_error_is_one_line(tmp_path, contents, reason):
    (tmp_path / FILE_NAME).write_bytes(contents)
    with pytest.raises(SettingsError) as raised:
        settings_for(tmp_path)
    [line] = str(raised.value).splitlines()
    assert line.startswith(f"{tmp_path / FILE_NAME}: ")
    assert reason in line
