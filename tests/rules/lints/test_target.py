import pytest

from omp_acc_grammar.registry import bundled
from omp_acc_lsp.ide.conversion import conversion_of
from omp_acc_lsp.ir.snapshot import Snapshot
from omp_acc_lsp.text.spans import apply_edits
from rules.lints.helpers import check, fixed, function, loop, map_of, region
from support import llvm

pytestmark = pytest.mark.also_with_llvm

DEVICE = "module attributes {omp.is_target_device = true} {\n"
LOAD = "%v = llvm.load %d : !llvm.ptr -> i32\n"
STORE = "llvm.store %k, %d : i32, !llvm.ptr"


def mark(device_type):
    return f"{{omp.declare_target = #omp.declaretarget<device_type = ({device_type}), capture_clause = (to)>}}"


def kernel(body, clauses="", kind="tofrom", after=""):
    inside = region(f"%k = llvm.mlir.constant(1 : i32) : i32\n{body}")
    return function(
        f"{map_of('%map', kind=kind)}omp.target {clauses} map_entries(%map -> %d : !llvm.ptr) {inside}\n{after}"
    )


def marked_loop(bounds, comment):
    return loop(bounds=bounds).replace("{\n\n", f"{{ // {comment}\n")


@pytest.mark.parametrize("release", [21, 22])
@pytest.mark.parametrize(
    ("clauses", "bounds"), [("", "(%k) to (%v) step (%k)"), ("host_eval(%n -> %h : i32)", "(%h) to (%h) step (%k)")]
)
def test_bounds_are_passed_through_host_eval(clauses, bounds, release):
    distribute = f"omp.distribute {marked_loop(bounds, 'warning missing-host-eval: crashes')}"
    text = check(kernel(f"{LOAD}omp.teams {region(distribute)}", clauses), release=release)
    llvm.assert_translation("crashes", text, release)
    llvm.assert_translation("accepts", fixed(text, release), release)


def test_bounds_are_passed_through_host_eval_in_generic_form():
    distribute = f"omp.distribute {loop(bounds='(%v) to (%v) step (%v)')}"
    text = kernel(f"{LOAD}omp.teams {region(distribute)}")
    snapshot = Snapshot(text, bundled(22))
    generic = apply_edits(text, conversion_of(snapshot, snapshot.op_at(text.index("omp.target"))).edits)
    assert '"omp.target"(%on_host, %map)' in fixed(generic)
    llvm.assert_translation("accepts", fixed(generic))


def test_a_device_module_computes_its_own_bounds():
    distribute = f"omp.distribute {loop(bounds='(%v) to (%v) step (%v)')}"
    check(DEVICE, kernel(f"{LOAD}omp.teams num_teams(to %v : i32) {region(distribute)}"), "}")


@pytest.mark.parametrize("release", [20, 21, 22])
@pytest.mark.parametrize(
    ("clause", "severity"), [("num_teams(to %w : i32)", "warning"), ("thread_limit(%k : i32)", "info")]
)
def test_team_sizes(clause, severity, release):
    teams = f"omp.teams {clause} {{ // {severity} missing-host-eval\nomp.terminator\n}}"
    fixed(check(kernel(f"{LOAD}%w = llvm.add %v, %k : i32\n{teams}"), release=release), release)


@pytest.mark.parametrize("release", [20, 21, 22, 23])
def test_the_launch_may_take_the_thread_limit_from_the_target(release):
    clauses = f"{'kernel_type(generic) ' * (release == 23)}thread_limit(%n : i32)"
    check(kernel(f"{LOAD}omp.teams thread_limit(%v : i32) {region()}", clauses), release=release)


def test_a_team_size_in_fir():
    text = check("""
        func.func @f(%n: !fir.ref<i64>) {
          %map = omp.map.info var_ptr(%n : !fir.ref<i64>, i64) map_clauses(implicit) capture(ByCopy) -> !fir.ref<i64>
          omp.target map_entries(%map -> %d : !fir.ref<i64>) {
            %v:2 = hlfir.declare %d {uniq_name = "n"} : (!fir.ref<i64>) -> (!fir.ref<i64>, !fir.ref<i64>)
            %wide = fir.load %v#0 : !fir.ref<i64>
            %teams = fir.convert %wide : (i64) -> i32
            omp.teams num_teams(to %teams : i32) { // warning missing-host-eval
              omp.terminator
            }
            omp.terminator
          }
          return
        }
    """)
    assert "fir.load %n " in fixed(text)


def test_code_beside_teams():
    check(kernel(f"{STORE} // warning code-beside-teams\nomp.teams {region()}"))
    check(kernel(f"%t = llvm.alloca %k x i32 : (i32) -> !llvm.ptr\n{STORE.replace('%d', '%t')}\nomp.teams {region()}"))


def test_code_ahead_of_the_loop():
    wsloop = f"omp.wsloop {loop(bounds='(%h) to (%h) step (%h)')} {{omp.composite}}"
    parallel = f"omp.parallel {region(f'omp.distribute {{{wsloop}}} {{omp.composite}}')} {{omp.composite}}"
    teams = region(f"{STORE} // info code-beside-kernel-loop\n{parallel}")
    check(kernel(f"omp.teams {teams}", "host_eval(%n -> %h : i32)"))


READ = "%r = llvm.load %x : !llvm.ptr -> i32\n"


@pytest.mark.parametrize(
    ("kind", "after", "comment"),
    [
        ("to", READ, "// info write-not-copied-back"),
        ("always, to", f"llvm.br ^next\n^next:\n{READ}", "// info write-not-copied-back"),
        ("tofrom", READ, ""),
        ("to", "", ""),
        ("to", f"llvm.store %n, %x : i32, !llvm.ptr\n{READ}", ""),
        ("to", f"{map_of('%back', kind='from')}omp.target_update map_entries(%back : !llvm.ptr)\n{READ}", ""),
    ],
)
def test_a_write_that_is_not_copied_back(kind, after, comment):
    check(kernel(f"{STORE} {comment}", kind=kind, after=after))


@pytest.mark.parametrize("release", [20, 21, 22])
@pytest.mark.parametrize(("word", "meant"), [("tofom", "tofrom"), ("FROM", "from"), ("to, alway", "to, always")])
def test_a_misspelt_map_type(word, meant, release):
    source = function(map_of("%map", kind=word).replace("\n", " // warning unknown-map-type"))
    assert f"map_clauses({meant})" in fixed(check(source, release=release, in_generic_form=False), release)


@pytest.mark.parametrize("members", ["%a : [0], [1] : !llvm.ptr", "%a : [2] : !llvm.ptr"])
def test_member_indices(members):
    whole = map_of("%whole", type_="!llvm.struct<(i32, i32)>").replace(
        "-> !llvm.ptr", f"members({members}) -> !llvm.ptr // warning member-indices"
    )
    check(function(map_of("%a") + whole))


@pytest.mark.parametrize(("device_type", "comment"), [("nohost", "// warning"), ("any", "// info"), ("host", "//")])
def test_a_data_directive_in_a_function(device_type, comment):
    body = f"{map_of('%map', kind='to')}omp.target_enter_data map_entries(%map : !llvm.ptr) {comment} data-directive-on-device"
    check(function(body, f"attributes {mark(device_type)}"))


def test_callees_and_globals_in_fir():
    check(
        DEVICE,
        f"""
        fir.global @plain : i32
        fir.global @fixed constant : i32
        fir.global @marked {mark("any")} : i32
        func.func private @on_host() attributes {mark("host")}
        func.func private @unmarked()
        func.func @f() attributes {mark("nohost")} {{
          fir.call @on_host() : () -> () // warning host-only-callee
          fir.call @unmarked() : () -> ()
          %unread = fir.address_of(@plain) : !fir.ref<i32>
          %a = fir.address_of(@plain) : !fir.ref<i32> // warning unmarked-global
          %b = fir.address_of(@fixed) : !fir.ref<i32>
          %c = fir.address_of(@marked) : !fir.ref<i32>
          %v = fir.load %b : !fir.ref<i32>
          fir.store %v to %a : !fir.ref<i32>
          fir.store %v to %c : !fir.ref<i32>
          return
        }}
    """,
        "}",
    )


@pytest.mark.parametrize(
    ("words", "name", "comment"),
    [
        ("internal", "@count", "// warning unmarked-global"),
        ("internal", "@_QFfEcalls", ""),
        ("external constant", "@limit", ""),
    ],
)
def test_which_globals_need_a_mark(words, name, comment):
    body = f"%a = llvm.mlir.addressof {name} : !llvm.ptr {comment}\n%v = llvm.load %a : !llvm.ptr -> i32"
    check(DEVICE, f"llvm.mlir.global {words} {name}(0 : i32) : i32\n", kernel(body), "}")
