"""Gives public names to the private parts of pygls's protocol class that our own dispatch needs."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any

from lsprotocol import types as lsp
from pygls.protocol import LanguageServerProtocol

from omp_acc_lsp.lsp.server.serialization import encoded, plain

Id = int | str


class PyglsProtocol(LanguageServerProtocol):
    @property
    def is_shut_down(self) -> bool:
        return self._shutdown

    def handler_for(self, method: str) -> Callable[..., Any]:
        """Raises `JsonRpcMethodNotFound` if there is none."""
        return self._get_handler(method)

    def start_handler(
        self, id_: Id, handler: Callable[..., Any], params: object, on_done: Callable[[Future[Any]], None]
    ) -> None:
        """Runs a function at once, and a coroutine as a task. The handler finds `id_` in `msg_id`."""
        self._ctx_msg_id.set(id_)
        self._execute_handler(id_, handler, on_done, (params,))

    def running_handler(self, id_: Id) -> Future[Any] | None:
        """Returns the future of a handler that has not finished. Cancelling it cancels the request."""
        return self._request_futures.get(id_)

    def response_type(self, id_: Id) -> Any:
        """Returns the class of the response to a request that we have sent, or None if none is awaited."""
        return self._result_types.get(id_)

    def deliver_response(self, id_: Id, result: object, error: lsp.ResponseError | None) -> None:
        self._handle_response(id_, result, error)

    def send(self, message: bytes) -> None:
        assert self.writer is not None
        self.writer.write(message)

    def _execute_handler(
        self,
        msg_id: Id,
        handler: Callable[[Any], Any],
        callback: Callable[[Future[Any]], None],
        args: tuple[Any, ...] | None = None,
        kwargs: dict[str, Any] | None = None,
    ) -> None:
        """Drops a finished future. pygls would keep those of notifications and commands, with their results."""

        def finish(future: Future[Any]) -> None:
            self._request_futures.pop(msg_id, None)
            callback(future)

        super()._execute_handler(msg_id, handler, finish, args, kwargs)

    def _send_data(self, data: Any) -> None:
        self.send(encoded(data))

    def _serialize_message(self, data: Any) -> dict[str, Any]:
        return plain(data)
