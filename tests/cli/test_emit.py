from omp_acc_grammar.registry import bundled
from omp_acc_lsp.lowering.emitter.whole_module import module_for

DIRECTIVE = "#pragma acc parallel private(x)"


def test_the_module_is_printed_for_the_release(run):
    assert run("emit", DIRECTIVE) == (0, module_for(DIRECTIVE, bundled(22)), "")
    assert run("emit", "--llvm", "20", DIRECTIVE) == (0, module_for(DIRECTIVE, bundled(20)), "")
    assert run("--llvm", "main", "emit", DIRECTIVE) == (0, module_for(DIRECTIVE, bundled(22)), "")


def test_a_wrong_directive_is_shown_with_a_caret(run):
    status, output, stderr = run("emit", "serial num_gangs(2)")
    assert (status, output) == (1, "")
    assert "`num_gangs` is not allowed on `serial`" in stderr
    source, carets = (next(line for line in stderr.splitlines() if mark in line) for mark in ("(2)", "^"))
    assert (carets.index("^"), carets.count("^")) == (source.index("num_gangs"), len("num_gangs"))


def test_an_empty_directive_is_wrong_and_none_is_bad_usage(run):
    status, _, stderr = run("emit", "")
    assert status == 1
    assert "expected a directive" in stderr
    assert run("emit").status == 2
