-- Usage: nvim -l own_tree.lua FILE TREE, with the plugin on the runtime path.
-- Chooses the tables of the tree, and prints as JSON what the status line shows before and after.
local wait_for = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua")).wait_for

local function status_with(word)
  return wait_for("status with " .. word, function()
    local status = require("omp-acc-lsp").status()
    return status:find(word, 1, true) and status
  end)
end

vim.lsp.config("omp-acc-lsp", { settings = { ["omp-acc-lsp"] = { llvm = "20", toolchain = { path = arg[2] } } } })
vim.lsp.enable("omp-acc-lsp")
vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local before = status_with("LLVM 20")
vim.cmd.OmpAccRelease("toolchain")
io.write(vim.json.encode({ before, status_with("(your tree)") }))
