-- Usage: nvim -l dumps.lua DUMP FORTRAN TOOLS, with the plugin on the runtime path and DUMP a copy of passes.log.
-- Reads the dump as a user would, compiles the Fortran file, and prints as JSON what the user sees.
local seen = {}

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua"))
local wait_for = user.wait_for

local told
vim.notify = function(message)
  told = message
end

vim.cmd.runtime("plugin/omp-acc-lsp.lua")
vim.lsp.config("omp-acc-lsp", { settings = { ["omp-acc-lsp"] = { toolchain = { path = arg[3] } } } })
vim.lsp.enable("omp-acc-lsp")

--- Returns the lines of the location list once it has that title.
local function listed(title)
  local list = wait_for("list " .. title, function()
    local list = vim.fn.getloclist(0, { title = 0, winid = 0 })
    return list.title == title and list.winid ~= 0 and list
  end)
  return vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(list.winid), 0, -1, true)
end

-- The server is not running yet.
vim.cmd.edit(vim.fn.fnameescape(arg[2]))
vim.cmd("OmpAccCompile -O1")
seen.compiled = listed("a.dump.mlir")[2]
vim.cmd.tabclose()

vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local window, dump = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
wait_for("commands", function()
  return vim.api.nvim_buf_get_commands(dump, {}).OmpAccPasses
end)
local client = vim.lsp.get_clients({ bufnr = dump })[1]

local function at(line, column, command)
  vim.api.nvim_set_current_win(window)
  vim.api.nvim_win_set_cursor(window, { line, column })
  told = nil
  vim.cmd(command)
end

at(1, 0, "OmpAccPasses")
seen.passes = listed("passes.log")
at(33, 6, "OmpAccHistory")
seen.history = listed("`arith.addi` in @sum")

at(7, 6, "OmpAccNextState")
seen.step = wait_for("message", function()
  return told
end)
seen.cursor = vim.api.nvim_win_get_cursor(window)
seen.token = wait_for("tokens", function()
  return (vim.lsp.semantic_tokens.get_at_pos(dump, 31, 4) or {})[1]
end).type

local params = { textDocument = vim.lsp.util.make_text_document_params(dump) }
client:exec_cmd(client:request_sync("textDocument/codeLens", params, 90000, dump).result[3].command, { bufnr = dump })
seen.before = user.shown("before", "arith.muli"):match("^[^(]*")
seen.is_diff = vim.wo[user.side("after cse (@sum)")].diff
at(69, 0, "OmpAccDiff")
user.shown("after canonicalize (@sum)", "omp.parallel")
seen.is_replaced = user.side("after cse (@sum)") == nil

at(72, 0, "OmpAccExtract")
wait_for("module", function()
  return vim.api.nvim_get_current_win() ~= window
end)
seen.extracted = { vim.bo.filetype, user.text_of(0):find("omp.private", 1, true) ~= nil }

io.write(vim.json.encode(seen))
