"""Calls the handler of each message, and ensures that each request gets one response, whatever goes wrong."""

from __future__ import annotations

import logging
from collections.abc import Generator
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from itertools import count
from threading import Lock
from typing import Any, TypeGuard

from cattrs import Converter
from lsprotocol import types as lsp
from pygls import exceptions as errors
from pygls.lsp.server import LanguageServer
from pygls.protocol.language_server import lsp_method

from omp_acc_lsp.lsp.adapter.pygls_protocol import PyglsProtocol
from omp_acc_lsp.lsp.server import catalog
from omp_acc_lsp.lsp.server.messages import Message
from omp_acc_lsp.lsp.server.serialization import encoded
from omp_acc_lsp.lsp.server.transport import Unreadable
from omp_acc_lsp.text.phrases import shortened

_log = logging.getLogger(__name__)

# pygls would hold its own copy of each text, which is slow to edit and splits lines wrongly, and close the output.
_REPLACED_BUILTINS = (lsp.TEXT_DOCUMENT_DID_OPEN, lsp.TEXT_DOCUMENT_DID_CHANGE, lsp.TEXT_DOCUMENT_DID_CLOSE, lsp.EXIT)
_SHUT_DOWN = "the server has been shut down"


def _is_id(value: object) -> TypeGuard[int | str]:
    return type(value) in (int, str)


class Protocol(PyglsProtocol):
    """Replaces pygls's own dispatch, which leaves many malformed requests unanswered."""

    def __init__(self, server: LanguageServer, converter: Converter) -> None:
        super().__init__(server, converter)
        for method in _REPLACED_BUILTINS:
            del self.fm.builtin_features[method]
        self.converter = converter
        self.handlers = catalog.Loader(server)
        self._numbers = count(1)
        self._unanswered: dict[int | str, Message] = {}
        self._answering = Lock()
        self._is_initialized = False

    def capability(self, path: str) -> Any:
        value: Any = self.client_capabilities
        for name in path.split("."):
            value = getattr(value, name, None)
        return value

    @lsp_method(lsp.INITIALIZE)
    def lsp_initialize(self, params: lsp.InitializeParams) -> Generator[Any, Any, lsp.InitializeResult]:
        result = yield from super().lsp_initialize(params)
        # pygls knows only the handlers that are already loaded.
        self.server_capabilities = result.capabilities = catalog.capabilities(self, result.capabilities)
        self._is_initialized = True
        return result

    def prepare_for(self, *methods: str) -> None:
        """Generates the code that converts their parameters, which would otherwise delay the first of each."""
        for method in methods:
            self.converter.get_structure_hook(lsp.METHOD_TO_TYPES[method][2])

    def accept(self, body: Any) -> Message | None:
        """Validates a message as it arrives, and returns it if it is to be queued. A cancellation acts at once."""
        match body:
            case Unreadable():
                self._reject(None, errors.JsonRpcParseError.of(body))
            case [_, *_]:
                for each in body:
                    id_ = each.get("id") if isinstance(each, dict) else None
                    self._reject(id_, errors.JsonRpcInvalidRequest("the protocol has no batches"))
            case {"method": lsp.CANCEL_REQUEST, "params": {"id": id_}} if "id" not in body:
                self._cancel(id_)
            case {"method": str(method)} if "id" not in body:
                return Message(next(self._numbers), method, None, body)
            case {"method": str(method), "id": id_} if _is_id(id_) and id_ not in self._unanswered:
                request = self._unanswered[id_] = Message(next(self._numbers), method, id_, body)
                return request
            case {"id": id_} if "method" not in body and body.keys() & {"result", "error"}:
                return Message(next(self._numbers), None, id_, body) if _is_id(id_) else None
            case _:
                id_ = body.get("id") if isinstance(body, dict) else None
                self._reject(id_, errors.JsonRpcInvalidRequest("expected a method, and an id that is not in use"))
        return None

    def current_request(self) -> tuple[Future[Any], lsp.ProgressToken | None] | None:
        """Returns the future and the progress token of the command that calls it, or None if that is cancelled."""
        request = None if self.msg_id is None else self._unanswered.get(self.msg_id)
        future = None if self.msg_id is None else self.running_handler(self.msg_id)
        return (future, request.params.get("workDoneToken")) if request and future else None

    def _reject(self, id_: object, error: errors.JsonRpcException) -> None:
        id_ = id_ if _is_id(id_) else None
        self.send(encoded({"jsonrpc": self.VERSION, "id": id_, "error": error.to_response_error()}))

    def _cancel(self, id_: object) -> None:
        request = self._unanswered.get(id_) if _is_id(id_) else None
        if request and request.method not in (lsp.INITIALIZE, lsp.SHUTDOWN):
            self._refuse(request, errors.JsonRpcRequestCancelled())

    def _cancel_before(self, message: Message) -> None:
        for request in list(self._unanswered.values()):
            if request.number < message.number:
                self._refuse(request, errors.JsonRpcRequestCancelled())

    def drop(self, message: Message) -> None:
        """Answers a request that later messages have made obsolete, without running its handler."""
        if self.is_shut_down:
            self._refuse(message, errors.JsonRpcInvalidRequest(_SHUT_DOWN))
        elif message.method == lsp.TEXT_DOCUMENT_DIAGNOSTIC:  # the usual error would clear those that are shown
            again = lsp.DiagnosticServerCancellationData(retrigger_request=True)
            self._refuse(message, errors.JsonRpcException("Content Modified", lsp.LSPErrorCodes.ServerCancelled, again))
        else:
            self._refuse(message, errors.JsonRpcContentModified())

    def _refuse(self, message: Message, error: errors.JsonRpcException) -> None:
        """Answers a request with an error, and cancels its coroutine. A late result of its handler is dropped."""
        if message.id is not None and self._claim(message):
            self._reject(message.id, error)
            if running := self.running_handler(message.id):
                running.cancel()

    def _claim(self, request: Message) -> bool:
        """Marks a request as answered. Returns False if it already was, so that only one thread responds."""
        with self._answering:
            if request.is_answered or request.id is None:
                return False
            request.is_answered = True
            del self._unanswered[request.id]
            return True

    def handle(self, message: Message) -> None:
        if message.method is None:
            self._take_response(message)
        elif not message.is_answered:
            try:
                copy_context().run(self._call, message.method, message)
            except Exception as error:
                self._fail(message, error)

    def _call(self, method: str, message: Message) -> None:
        if method != lsp.EXIT:
            self._check_lifecycle(method)
        self.handlers.load_for(message)
        handler = self.handler_for(method)
        if message.is_request != (self.get_result_type(method) is not None):
            raise errors.JsonRpcInvalidRequest(f"{method} is not a request")
        if message.is_shutdown_or_exit:
            self._cancel_before(message)
        key = f"notification {message.number}" if message.id is None else message.id
        self.start_handler(key, handler, self._params(method, message), partial(self._finish, message))

    def _check_lifecycle(self, method: str) -> None:
        if self.is_shut_down:
            raise errors.JsonRpcInvalidRequest(_SHUT_DOWN)
        if self._is_initialized and method == lsp.INITIALIZE:
            raise errors.JsonRpcInvalidRequest("the server is already initialized")
        if not self._is_initialized and method != lsp.INITIALIZE:
            raise errors.JsonRpcServerNotInitialized

    def _params(self, method: str, message: Message) -> Any:
        type_: Any = lsp.METHOD_TO_TYPES[method][2]
        # A client may leave out parameters of which none is required.
        given = {} if message.params is None else message.params
        try:
            return type_ and self.converter.structure(given, type_)
        except Exception as error:
            reason = f"{error} is missing" if isinstance(error, KeyError) else shortened(str(error), 200)
            if not message.is_request:
                _log.error("%s was ignored, since its parameters are invalid", method)
            raise errors.JsonRpcInvalidParams.of(reason) from None

    def _finish(self, message: Message, outcome: Future[Any]) -> None:
        try:
            if outcome.cancelled():
                raise errors.JsonRpcRequestCancelled
            result = outcome.result()
            if message.is_request and not message.is_answered:
                response = encoded({"jsonrpc": self.VERSION, "id": message.id, "result": result})
                if self._claim(message):
                    self.send(response)
        except Exception as error:
            self._fail(message, error)

    def _fail(self, message: Message, error: Exception) -> None:
        if not isinstance(error, errors.JsonRpcException):
            _log.error("%s failed", message.method, exc_info=error)
            error = errors.JsonRpcInternalError(shortened(f"{type(error).__name__}: {error}", 200))
        self._refuse(message, error)

    def _take_response(self, response: Message) -> None:
        if response.id is None or (type_ := self.response_type(response.id)) is None:
            return
        result, error = None, None
        try:
            if response.body.get("error") is not None:
                error = self.converter.structure(response.body["error"], lsp.ResponseError)
            elif response.body.get("result") is not None:
                result = self.converter.structure(response.body, type_).result
        except Exception:
            error = errors.JsonRpcParseError("the client's response is invalid").to_response_error()
        self.deliver_response(response.id, result, error)

    def notify(self, method: str, params: Any | None = None) -> None:
        self.send(encoded({"jsonrpc": self.VERSION, "method": method, "params": params}))
