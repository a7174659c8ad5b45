"""The pending messages and work of one document."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from itertools import takewhile

from omp_acc_lsp.lsp.server.messages import Message


@dataclass
class DocumentQueue:
    """Only the main thread changes it. A worker reads it, to see whether its work is still wanted."""

    uri: str
    waiting: deque[Message] = field(default_factory=deque)  # to be handled next, in order
    background: deque[Message] = field(default_factory=deque)  # postponed until `waiting` is empty
    is_due: bool = False  # its diagnostics are to be published
    is_busy: bool = False  # a worker has the document
    # The sequence numbers of the last message of each kind to arrive, and of the last one taken.
    _last: int = 0
    _last_urgent: int = 0
    _last_edit: int = 0
    _last_discard: int = 0
    _taken: int = 0
    _due_after: int = 0

    def expect(self, message: Message) -> None:
        self._last = message.number
        if not message.is_in_background:
            self._last_urgent = message.number
        if message.is_edit:
            self._last_edit = message.number
        if message.discards_text:
            self._last_discard = message.number

    def take(self) -> Message:
        self._taken = max(self._taken, self.waiting[0].number)
        return self.waiting.popleft()

    def movable_requests(self, *, with_background: bool) -> list[Message]:
        """Returns the requests that may be answered in any order, since they are about the current text."""
        waiting = takewhile(lambda message: message.is_request, self.waiting.copy())
        if with_background and not self.expects_edit:
            return sorted([*waiting, *self.background.copy()], key=lambda message: message.is_in_background)
        return [message for message in waiting if not message.is_in_background]

    def move_ahead(self, message: Message) -> None:
        (self.waiting if message in self.waiting else self.background).remove(message)
        self.waiting.appendleft(message)

    def make_due(self) -> None:
        """Schedules the diagnostics after the messages received so far. Of later ones, only an edit delays them."""
        self.is_due, self._due_after = True, self._last_urgent

    def is_stale(self, message: Message) -> bool:
        return (message.is_repeated_after_edit or message.is_chosen_action) and self._last_edit > message.number

    @property
    def expects_urgent(self) -> bool:
        return self._last_urgent > self._taken

    @property
    def expects_edit(self) -> bool:
        return self._last_edit > self._taken

    @property
    def expects_discard(self) -> bool:
        return self._last_discard > self._taken

    @property
    def should_publish(self) -> bool:
        return self.is_due and self._taken >= self._due_after and not self.expects_edit

    @property
    def is_ready(self) -> bool:
        return not self.is_busy and bool(self.waiting or self.background or self.should_publish)

    @property
    def is_empty(self) -> bool:
        return self._taken == self._last and not (self.waiting or self.background or self.is_due)
