-- Usage: nvim -l suffixes.lua FILE..., with the plugin on the runtime path.
-- Prints as JSON the type of each file, and whether the server is attached to it.
local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua"))
local seen = {}

local function is_attached()
  return #vim.lsp.get_clients({ bufnr = 0 }) > 0
end

vim.lsp.enable("omp-acc-lsp")
for _, file in ipairs(arg) do
  vim.cmd.edit(vim.fn.fnameescape(file))
  if vim.bo.filetype == "mlir" then
    user.wait_for("server", is_attached)
  end
  seen[vim.fs.basename(file)] = { vim.bo.filetype, is_attached() }
end

io.stdout:write(vim.json.encode(seen))
