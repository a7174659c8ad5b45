-- Usage: nvim -l fortran.lua TEST OTHER, with the plugin on the runtime path. Both are Fortran, and OTHER is no test.
-- Prints as JSON what the user sees.
local seen = {}

local wait_for = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua")).wait_for

local function clients(buffer, method)
  return vim.lsp.get_clients({ bufnr = buffer, method = method })
end

vim.lsp.enable("omp-acc-lsp")
vim.cmd.edit(vim.fn.fnameescape(arg[2]))
local other = vim.api.nvim_get_current_buf()
vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local test = vim.api.nvim_get_current_buf()

seen.codes = vim.tbl_map(
  function(diagnostic)
    return diagnostic.code
  end,
  wait_for("diagnostic", function()
    return vim.diagnostic.get(test)[1] and vim.diagnostic.get(test)
  end)
)
seen.formatters, seen.formatexpr = #clients(test, "textDocument/formatting"), vim.bo.formatexpr
seen.clients_of_other = #clients(other)
seen.token = wait_for("colour", function()
  return (vim.lsp.semantic_tokens.get_at_pos(test, 3, 13) or {})[1]
end).type
seen.tokens_of_code = #vim.lsp.semantic_tokens.get_at_pos(test, 5, 2)

vim.api.nvim_win_set_cursor(0, { 3, 4 })
vim.lsp.buf.definition()
wait_for("jump", function()
  return vim.fn.line(".") ~= 3
end)
seen.jump = vim.fn.getline(".")

vim.cmd.buffer(other)
vim.api.nvim_buf_set_lines(other, 0, 0, true, { "! RUN: %flang_fc1 %s | FileCheck %s" })
vim.cmd("silent write")
seen.once_a_test = wait_for("diagnostic", function()
  return vim.diagnostic.get(other)[1]
end).code

io.write(vim.json.encode(seen))
