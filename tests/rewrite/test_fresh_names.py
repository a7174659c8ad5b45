from omp_acc_lsp.rewrite.fresh_names import FreshNames, with_names, without_shadowing


def test_each_taken_name_is_numbered_on_its_own():
    names = FreshNames(["%a", "%b", "%a_1"])
    assert [names.fresh(name) for name in ("%a", "%b", "%a", "%c")] == ["%a_2", "%b_1", "%a_3", "%c"]


def test_a_name_that_starts_with_a_digit_has_only_digits():
    names = FreshNames(["%1", "%7"])
    assert [names.fresh("%7"), names.keep("%7"), names.value("7.copy")] == ["%2", "%v7", "%v7.copy"]


def test_a_reserved_name_is_given_only_by_keep():
    names = FreshNames(is_reserved={"%x"}.__contains__)
    assert [names.value("x"), names.keep("%x"), names.keep("%x")] == ["%x_1", "%x", "%x_2"]


def test_new_lines_shadow_no_outer_value():
    assert without_shadowing(["%a = t.op %a_1, %b"], {"%a", "%a_2"}) == ["%a_3 = t.op %a_1, %b"]


def test_renaming_skips_strings_and_comments():
    text = 't.op %a, %a#1, %b#0, %b#1, %ab, ^a {s = "%a"} // %a'
    assert with_names(text, {"%a": "%x", "%b#0": "%y"}) == 't.op %x, %x#1, %y, %b#1, %ab, ^a {s = "%a"} // %a'
