-- Usage: nvim -l runs.lua FILE TOOLS, with the plugin on the runtime path and FILE a lit test.
-- Runs its RUN line from the lens, saves it, and prints as JSON what the user sees.
local seen = {}

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua"))
local wait_for = user.wait_for

local function from(source)
  return vim.iter(vim.diagnostic.get(0)):find(function(diagnostic)
    return diagnostic.source == source
  end)
end

local function of_tool()
  return from("mlir-opt")
end

vim.lsp.config("omp-acc-lsp", { settings = { ["omp-acc-lsp"] = { toolchain = { path = arg[2], checkOnSave = true } } } })
vim.lsp.enable("omp-acc-lsp")
vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local source = vim.api.nvim_get_current_buf()
local client = wait_for("client", function()
  return vim.lsp.get_clients({ bufnr = source })[1]
end)

local function run()
  local told
  vim.notify = function(message)
    told = told or message:match("^%a+: ")
  end
  local params = { textDocument = vim.lsp.util.make_text_document_params(source) }
  local lens = client:request_sync("textDocument/codeLens", params, 90000, source).result[1]
  client:exec_cmd(lens.command, { bufnr = source })
  wait_for("verdict", function()
    return told
  end)
  return vim.api.nvim_buf_get_lines(vim.fn.bufnr("omp-acc-lsp://run"), 0, -1, true)
end

seen.passed = run()
vim.api.nvim_buf_set_lines(source, -2, -1, true, { "omp.critical.declare @b" })
local missed = run()
seen.miss = missed[vim.api.nvim_win_get_cursor(vim.fn.bufwinid("omp-acc-lsp://run"))[1]]
vim.cmd("OmpAccUpdateChecks")
wait_for("new check", function()
  return vim.fn.search("CHECK.*@b", "nw") > 0
end)
vim.api.nvim_buf_set_lines(source, 1, -1, true, { "// CHECK: @a", "" })
vim.api.nvim_buf_set_lines(source, -2, -1, true, { "func.func @f() { index.nothing }" })
local failed = run()
seen.failed, seen.place = failed[1], failed[2]
seen.marker = wait_for("diagnostic of the run", function()
  return from("RUN")
end).lnum + 1
seen.windows = #vim.api.nvim_tabpage_list_wins(0)

vim.cmd("silent write")
seen.saved = wait_for("diagnostic of the tool", of_tool).lnum + 1
vim.api.nvim_buf_set_lines(source, 0, 0, true, { "" })
wait_for("end to the diagnostic", function()
  return not (of_tool() or from("RUN"))
end)

vim.api.nvim_buf_set_lines(source, 0, 1, true, { "// RUN: grep a %s" })
seen.refused = run()[1]

io.write(vim.json.encode(seen))
