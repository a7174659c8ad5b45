"""Wrong directives. `«` and `»` enclose what the error points at."""

import contextlib

import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.lowering.emitter.frontend.directive import DirectiveError
from omp_acc_lsp.lowering.emitter.whole_module import module_for

ERRORS = {
    "«»": "expected a directive",
    "#pragma acc«»": "expected a directive",
    "«paralel» copy(a)": "unknown directive `paralel`; did you mean `parallel`?",
    "#pragma acc «PARALLEL»": "did you mean `parallel`?",
    "«enter» copyin(a)": "did you mean `enter data`?",
    "«routine» seq": "the directive `routine` cannot be emitted",
    '«routine» bind("g")': "the directive `routine` cannot be emitted",
    "!$acc «ROUTINE»(f) BIND('g!')": "the directive `routine` cannot be emitted",
    "«cache»(readonly: a[0:1.5])": "the directive `cache` cannot be emitted",
    "!$acc «declare» link(/block/)": "the directive `declare` cannot be emitted",
    '«rutine» bind("g")': "unknown directive `rutine`",
    'parallel copy(a(1:(n))), «bind»("g")': "`bind` is not allowed on `parallel`, only on `routine`",
    'parallel if(c == ")") «vendor»({1.5})': "unknown clause `vendor`",
    "«#pragma omp» parallel": "an OpenMP directive cannot be emitted",
    "«!$OMP» target map(to: a)": "an OpenMP directive cannot be emitted",
    "parallel if(c == «'y'»)": "a string cannot be emitted",
    "parallel(«a»)": "`parallel` takes no argument",
    "parallel «lop»": "did you mean `loop`?",
    "parallel «copyinn»(a)": "unknown clause `copyinn`; did you mean `copyin`?",
    "serial «num_gangs»(1)": "`num_gangs` is not allowed on `serial`, only on `parallel` and `kernels`",
    "kernels «private»(a)": "not allowed on `kernels`",
    "kernels loop «firstprivate»(a)": "not allowed on `kernels loop`",
    "enter data «pcopy»(a)": "`pcopy` is not allowed on `enter data`",
    "!$acc loop gang &\n!$acc «ASYNC»": "`async` is not allowed on `loop`",
    "parallel device_type(nvidia) «copy»(a)": "`copy` cannot follow `device_type`",
    "parallel if(a) «if»(b)": "`if` is given twice",
    "parallel dtype(*, host) async dtype(*) «async»(1)": "`async` is given twice for `*`",
    "parallel wait «wait»(1)": "`wait` is given twice",
    "set device_type(host) «device_type»(nvidia)": "given twice",
    "set device_type(host, «nvidia»)": "at most 1 argument",
    "loop seq «independent»": "`independent` conflicts with `seq`",
    "loop dtype(nvidia) gang «seq»": "`seq` conflicts with `gang` for `nvidia`",
    "parallel private(a) reduction(+: «a»)": "`a` is already in a `private` clause",
    "«update» if(c)": "`update` needs `host`, `self` or `device`",
    "«exit data»": "needs `copyout`",
    "update «self»": "`self` needs a variable",
    "parallel «num_workers»": "needs an argument",
    "parallel num_gangs(1, 2, 3, «4»)": "`num_gangs` takes at most 3 arguments",
    "loop seq(«1»)": "`seq` takes no arguments",
    "data copy(«zero»: a)": "`copy` takes no modifier",
    "data copyin(«zero»: a)": "expected `readonly`",
    "data copyin(a, «readonly»: b)": "a modifier is written once",
    "exit data copyout(«zero»: a)": "no modifier on `exit data`",
    "data copy(«a + 1»)": "expected a variable",
    "parallel reduction(«x»)": "needs an operator",
    "parallel reduction(«-»: x)": "expected `+`, `*`",
    "parallel device_type(«nvida»)": "did you mean `nvidia`?",
    "parallel default(«shared»)": "expected `none` or `present`",
    "loop collapse(«n»)": "takes a number from 1",
    "loop gang(dim: «4»)": "from 1 to 3",
    "loop gang(1, «num»: 2)": "`num` is given twice",
    "loop gang(1, «dim»: 2)": "both `num` and `dim`",
    "loop vector(«*»)": "expected an expression, not `*`",
    "wait(«devnum»: 1)": "needs queues",
    "data copy(a«»": "expected `)`",
    "data copy(a[0:n«)»": "expected `]`, not `)`",
    "data copy(«)»": "expected a variable or an expression, not `)`",
    "data copy(s.«)»": "expected the name of a field",
    "data copy(«é»)": "unexpected `é`",
    "!$acc data copy(a«[0:n]»)": "in Fortran's spelling",
    "#pragma acc data copy(a«(1:n)»)": "in C's spelling",
    "data copy(a(1:n:«2»))": "cannot have a stride",
    "data copy(a(1:«ubound»(a)))": "a call of `ubound` cannot be emitted",
    "wait(size(«a(1)»))": "`size` takes a whole array",
    "wait(size(a, «n»))": "the number of a dimension",
    "data copy(a(1, 2), «a»(1))": "`a` has 2 dimensions, but 1 subscript",
    "data copy(«a»[0:n].f)": "not a section",
    "data copy(a[0:«a»])": "`a` is an array",
    "wait(«n / (1 - 1)»)": "division by zero",
    "wait(«99999999999999999999»)": "does not fit in 64 bits",
}


@pytest.mark.parametrize(("marked", "message"), ERRORS.items(), ids=ERRORS)
def test_the_error_points_at_the_culprit(marked, message):
    with pytest.raises(DirectiveError) as raised:
        module_for(marked.replace("«", "").replace("»", ""), bundled(22))
    assert message in str(raised.value)
    assert raised.value.span == (marked.index("«"), marked.index("»") - 1)


@pytest.mark.parametrize("inside", ["(" * 3000 + "1" + ")" * 3000, "n+" * 3000 + "1", "a[" * 3000 + "1" + "]" * 3000], ids=len)  # fmt: skip
def test_deep_expressions_are_refused(inside):
    with pytest.raises(DirectiveError, match="nests more than"):
        module_for(f"wait({inside})", bundled(22))


@pytest.mark.parametrize(
    "text",
    [
        "#pragma acc parallel loop copy(s.a[i][:n-1]) wait(devnum: 1: q) gang(static: *) reduction(+: x) if(!c)",
        "!$acc update host(t%a(2:, i)) &\n!$acc if(.not. c .eqv. i /= 1) dtype(*) async(max(i, 2_8))",
    ],
)
def test_a_syntax_error_raises_nothing_else(text):
    for cut in range(len(text)):
        for mistyped in (text[:cut], text[:cut] + text[cut + 1 :]):
            with contextlib.suppress(DirectiveError):
                module_for(mistyped, bundled(22))
