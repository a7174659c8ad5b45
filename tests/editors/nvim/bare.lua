-- Usage: nvim -l bare.lua FILE LINE WORD SERVER...
-- Without the plugin, puts the cursor on WORD in LINE, and prints as JSON what a user then sees.
local file, line, word = arg[1], tonumber(arg[2]), arg[3]

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua"))
local wait_for = user.wait_for

local function floating_window()
  return vim.iter(vim.api.nvim_list_wins()):find(function(window)
    return vim.api.nvim_win_get_config(window).relative ~= ""
  end)
end

vim.lsp.config("omp_acc_lsp", { cmd = vim.list_slice(arg, 4), filetypes = { "mlir" } })
vim.lsp.enable("omp_acc_lsp")
vim.cmd.edit(vim.fn.fnameescape(file))

local seen = {}

wait_for("diagnostic", function()
  return #vim.diagnostic.get(0) > 0
end)
seen.diagnostics = vim.tbl_map(function(found)
  local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
  return { line = found.lnum + 1, text = marked[1], code = found.code, message = found.message }
end, vim.diagnostic.get(0))

vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
vim.lsp.buf.hover()
wait_for("hover", floating_window)
seen.hover = vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(floating_window()), 0, -1, true)

vim.lsp.buf.definition()
wait_for("jump", function()
  return vim.fn.line(".") ~= line
end)
seen.jump = { line = vim.fn.line("."), text = vim.fn.getline("."):sub(vim.fn.col(".")) }

io.stdout:write(vim.json.encode(seen))
