local plugin = require("omp-acc-lsp")

local M = {}

local PATIENCE_MS = 30000

local function check_server(command)
  if type(command) ~= "table" then
    return vim.health.info("The server is started by a function")
  end
  if vim.fn.executable(command[1]) == 0 then
    return vim.health.error(("`%s` was not found"):format(command[1]), {
      "Run `scripts/setup` or `pipx install .` in the clone, with Python 3.11 or later, and restart Neovim.",
      ('Or name the server: vim.lsp.config("%s", { cmd = { "/path/to/server" } })'):format(plugin.name),
    })
  end
  local done = vim.system(vim.list_extend(vim.deepcopy(command), { "--version" }), { text = true }):wait(PATIENCE_MS)
  if done.code == 0 then
    vim.health.ok(("%s (%s)"):format(vim.trim(done.stdout), vim.fn.exepath(command[1])))
  else
    vim.health.error(("`%s` does not run: %s"):format(table.concat(command, " "), vim.trim(done.stderr or "")))
  end
end

local function check_buffers()
  local clients = vim.lsp.get_clients({ name = plugin.name })
  -- `is_enabled` came with 0.11.2.
  if vim.lsp.is_enabled and not vim.lsp.is_enabled(plugin.name) then
    vim.health.warn("The server is not enabled", ('Add vim.lsp.enable("%s") to init.lua.'):format(plugin.name))
  elseif #clients == 0 then
    vim.health.info("The server starts when an MLIR file is opened")
  end
  for _, client in ipairs(clients) do
    for buffer in pairs(client.attached_buffers) do
      local status = vim.b[buffer].omp_acc_lsp_release
      if status and not vim.b[buffer].omp_acc_lsp_preview then
        vim.health.ok(("%s: %s, because %s"):format(vim.fn.bufname(buffer), plugin.status(buffer), status.reason))
      end
    end
  end
end

function M.check()
  vim.health.start(plugin.name)
  if vim.fn.has("nvim-0.11") == 0 then
    return vim.health.error("This plugin needs Neovim 0.11 or later")
  end
  check_server(vim.lsp.config[plugin.name].cmd)
  check_buffers()
end

return M
