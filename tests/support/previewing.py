"""An editor that asks for previews, and takes the edits that the server sends."""

from contextlib import asynccontextmanager

from lsprotocol import types as lsp

from support.client import URI, connected
from support.samples import PASS

TAKES_EDITS = {"workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}}}
SHOWS_DOCUMENTS = {"window": {"showDocument": {"support": True}}}
SHOWS_PREVIEWS = TAKES_EDITS | {"experimental": {"omp-acc-lsp": {"previews": True}}}


class Previewer:
    def __init__(self, editor):
        self.editor = editor
        self.edits = []
        self.takes_edits = True
        self.questions = []

        @editor.client.feature(lsp.WORKSPACE_APPLY_EDIT)
        def on_edit(params):
            self.edits.append(params.edit)
            return lsp.ApplyWorkspaceEditResult(applied=self.takes_edits)

    def answers(self, *titles):
        """Makes the client answer the server's prompts with these titles. None dismisses a prompt."""
        waiting = list(titles)

        @self.editor.client.feature(lsp.WINDOW_SHOW_MESSAGE_REQUEST)
        def on_question(params):
            self.questions.append(params.message)
            title = waiting.pop(0)
            return next((action for action in params.actions if action.title == title), None)

    def __getattr__(self, name):
        return getattr(self.editor, name)

    @property
    def messages(self):
        return [message.message for message in self.client.messages]

    async def preview(self, *passes, **fields):
        return await self.execute("omp-acc-lsp.preview", [{"uri": URI, "passes": list(passes or [PASS]), **fields}])

    async def apply(self, **fields):
        return await self.execute("omp-acc-lsp.applyPreview", [{"uri": URI, **fields}])

    async def passes(self, **fields):
        return await self.execute("omp-acc-lsp.listPasses", [{"uri": URI, **fields}])


@asynccontextmanager
async def previewing(capabilities=SHOWS_PREVIEWS, **options):
    async with connected(capabilities, **options) as editor:
        yield Previewer(editor)
