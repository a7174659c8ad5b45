"""The Language Server Protocol. Only this layer imports pygls and lsprotocol, and it only translates and schedules.

`server/` carries messages: one goes from `transport` through `scheduler` to `protocol`, which calls the handler in
`handlers/` that `catalog` names. `adapter/` holds all use of the libraries' private members.

| Thread | Runs |
|---|---|
| The reader (`transport`) | Cuts the input into messages, and parses their JSON |
| The main thread, an asyncio loop | The scheduler, all notifications and coroutines, and all work on small documents |
| Workers (`scheduler`) | The analysis of a large document and the requests about it, one at a time for each document |
| The previews' thread | Passes, on a fork of an analysis |
| Watchers (`shutdown`) | End the process when the client has gone |

So a document is never worked on by two threads at once, and is edited only by the main one. A handler of a request
about a document may run on a worker: it must not use the loop, or another document. Any thread may send a message.
"""
