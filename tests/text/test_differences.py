import subprocess

from hypothesis import given, settings
from hypothesis import strategies as st

from omp_acc_lsp.text.differences import changes_between, edits_between, hunks_between, lines_of
from omp_acc_lsp.text.spans import Edit, Span, apply_edits

TEXTS = st.lists(st.sampled_from(["a\n", "b\n", "c\n", "d\r\n", "}\n", "\n", "é", "x"]), max_size=30).map("".join)


@given(TEXTS, TEXTS)
def test_the_edits_give_the_new_text_and_split_no_line_end(before, after):
    edits = edits_between(before, after)
    assert apply_edits(before, edits) == after
    assert not [offset for edit in edits for offset in edit.span if offset and before[offset - 1] == "\r"]


@settings(max_examples=40, deadline=None)
@given(before=TEXTS, after=TEXTS)
def test_patch_accepts_the_diff(tmp_path_factory, before, after):
    file = tmp_path_factory.mktemp("patch") / "a"
    file.write_bytes(before.encode())
    if body := hunks_between(before, after):
        command = ["patch", "--binary", "--quiet", "--fuzz=0", file]
        subprocess.run(command, input=f"--- a\n+++ a\n{body}".encode(), check=True)
    assert file.read_bytes() == after.encode()


def test_edits_keep_what_stays_of_a_line():
    assert edits_between("f(%a)\n}\ng(%a)\nh(%a)\n", "f(%a)\nnew\n}\ng(%b)\nh(%cc)\n") == [
        Edit(Span(6, 6), "new\n"),
        Edit(Span(11, 12), "b"),
        Edit(Span(17, 18), "cc"),
    ]


def test_lines_that_come_in_every_function_are_matched_within_their_own():
    before = "".join(f"func @f{number}\n" + "load\nstore\n" * 20 for number in range(300))
    after = before.replace("store\nfunc", "store\nfree\nfunc")
    changes = changes_between(lines_of(before), lines_of(after))
    assert [(len(change.old), len(change.new)) for change in changes] == [(0, 1)] * 299
