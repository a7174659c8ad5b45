"""The expansion of a directive, over the protocol."""

from support.client import URI, connected, on_line

KIND = "refactor.inline.directive"
TEXT = "func.func @f(%q: i32) {\r\n  // #pragma acc wait(q) /* 😀 */\r\n  // !$acc wait(r)\r\n  return\r\n}\r\n"
REASON = "no value or variable named `r` is in scope"


async def test_the_action_carries_its_edit_or_its_reason():
    async with connected({"textDocument": {"codeAction": {"disabledSupport": True}}}) as editor:
        editor.open(TEXT)
        [action] = await editor.actions(on_line(1, 4, 4), only=[KIND])
        [edit] = action.edit.changes[URI]
        assert (edit.range, edit.new_text) == (on_line(1, 0, 33), "  acc.wait(%q : i32)")
        [action] = await editor.actions(on_line(2, 4, 4), only=[KIND])
        assert (action.edit, action.disabled.reason) == (None, REASON)
        assert not await editor.actions(on_line(3, 4, 4), only=[KIND])


async def test_without_disabled_actions_the_title_tells():
    async with connected() as editor:
        editor.open(TEXT)
        [action] = await editor.actions(on_line(2, 4, 4), only=[KIND])
        assert (action.title, action.edit.changes) == (f"Cannot expand the directive: {REASON}", {})


async def test_the_usual_menu_shows_the_reason_though_it_would_hide_a_disabled_action():
    async with connected({"textDocument": {"codeAction": {"disabledSupport": True}}}) as editor:
        editor.open(TEXT)
        [action] = await editor.actions(on_line(2, 4, 4))
        assert (action.title, action.disabled) == (f"Cannot expand the directive: {REASON}", None)
