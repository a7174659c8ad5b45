"""`omp-acc-lsp doctor`."""

from support.fake_tools import fake_tool, notes_of


def rows(output):
    return dict(map(str.strip, line.strip().split("  ", 1)) for line in output.splitlines() if line.startswith(" "))


def test_without_llvm_all_is_well(run):
    status, output, _ = run("doctor", environment={"PATH": ""})
    assert (status, output.startswith("omp-acc-lsp 0.")) == (0, True)
    assert rows(output)["LLVM releases"] == "20, 21, 22, 23"
    assert rows(output)["tco"].startswith("not found")


def test_the_settings_and_the_tools(run, tmp_path):
    fake_tool(tmp_path / "path", "mlir-opt")
    preferred = fake_tool(tmp_path / "path", "mlir-opt-21", "print('LLVM:\\n  LLVM version 21.0.1')")
    broken = fake_tool(tmp_path / "own", "tco", "os.abort()")
    files = {".omp-acc-lsp.toml": 'llvm = 21\nrules.unresolved-symbol = "off"\n'}
    status, output, _ = run("doctor", "--toolchain", "own", files=files, environment={"PATH": str(tmp_path / "path")})
    assert status == 0
    assert rows(output).items() >= {
        ("file", str(tmp_path / ".omp-acc-lsp.toml")),
        ("llvm", "21 (from the file)"),
        ("rules.unresolved-symbol", "off"),
        ("mlir-opt", f"{preferred} (LLVM version 21.0.1)"),
        ("tco", f"{broken} (does not run: tco crashed (SIGABRT))"),
    }


def test_the_settings_file_cannot_name_a_program(run, tmp_path):
    tool = fake_tool(tmp_path, "mlir-opt", "Path(NOTES).touch()")
    files = {".omp-acc-lsp.toml": f'[toolchain]\npath = "{tmp_path}"\n'}
    status, output, _ = run("--llvm", "20", "doctor", files=files, environment={"PATH": "."})
    assert (status, rows(output)["llvm"]) == (2, "20 (from --llvm)")
    assert "not `toolchain`" in rows(output)["file"]
    assert rows(output)["mlir-opt"].startswith("not found")
    assert not notes_of(tool).exists()


def test_the_flag_must_name_a_folder(run):
    status, _, stderr = run("doctor", "--toolchain", "gone")
    assert (status, "expected a folder" in stderr) == (2, True)
