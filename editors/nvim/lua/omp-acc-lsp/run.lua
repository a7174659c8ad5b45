-- Runs a lit test's RUN line through the server, and shows the verdict and the output in a split below.
local name = require("omp-acc-lsp").name

local M = {}

local levels = { passed = vim.log.levels.INFO, failed = vim.log.levels.WARN, refused = vim.log.levels.WARN }

-- Each run replaces the last, so that windows do not pile up.
local report ---@type integer?
local latest = 0

local function show(result)
  if not (report and vim.api.nvim_buf_is_loaded(report)) then
    report = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(report, name .. "://run")
    vim.bo[report].bufhidden, vim.bo[report].undolevels, vim.bo[report].modeline = "wipe", -1, false
    vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = report, desc = "Close the result" })
  end
  local lines = vim.split(("// %s\n\n%s"):format(result.summary, result.output), "\n", { trimempty = true })
  vim.bo[report].modifiable = true
  vim.api.nvim_buf_set_lines(report, 0, -1, true, lines)
  vim.bo[report].modifiable = false
  local window = vim.fn.bufwinid(report)
  if window == -1 then
    window = vim.api.nvim_open_win(report, false, { split = "below", win = -1 })
  end
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
end

--- Carries out the command of a code lens.
function M.run(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  latest = latest + 1
  local own, params = latest, { command = command.command, arguments = command.arguments }
  client:request("workspace/executeCommand", params, function(failure, result)
    if own ~= latest then
      return
    elseif failure then
      return vim.notify(failure.message, vim.log.levels.ERROR)
    elseif result.verdict ~= "refused" then
      show(result)
    end
    vim.notify(result.summary, levels[result.verdict])
  end, context.bufnr)
end

return M
