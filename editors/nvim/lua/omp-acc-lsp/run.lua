-- Runs a lit test's RUN line through the server, shows the result and the output in a split below, and marks a failure.
local name = require("omp-acc-lsp").name

local M = {}

local levels = { passed = vim.log.levels.INFO, failed = vim.log.levels.WARN, refused = vim.log.levels.WARN }
local markers = vim.api.nvim_create_namespace(name .. ".run")

-- Each run replaces the last, so that windows do not pile up.
local report ---@type integer?
local latest = 0

local function has_report()
  return report and vim.api.nvim_buf_is_loaded(report)
end

local function update(text)
  if has_report() then
    vim.bo[report].modifiable = true
    vim.api.nvim_buf_set_lines(report, 0, -1, true, vim.split(text, "\n", { trimempty = true }))
    vim.bo[report].modifiable = false
  end
end

local function show(text)
  if not has_report() then
    report = vim.api.nvim_create_buf(false, true)
    vim.api.nvim_buf_set_name(report, name .. "://run")
    vim.bo[report].bufhidden, vim.bo[report].undolevels, vim.bo[report].modeline = "wipe", -1, false
    vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = report, desc = "Close the result" })
  end
  update(text)
  local window = vim.fn.bufwinid(report)
  if window == -1 then
    window = vim.api.nvim_open_win(report, false, { split = "below", win = -1 })
  end
  vim.api.nvim_win_set_cursor(window, { 1, 0 })
end

--- The marker stays until the next edit or run.
local function mark(test, line, summary)
  vim.diagnostic.set(markers, test, { { lnum = line, col = 0, message = summary, source = "RUN" } })
  vim.api.nvim_buf_attach(test, false, {
    on_lines = function()
      vim.schedule(function()
        vim.diagnostic.reset(markers, test)
      end)
      return true
    end,
  })
end

--- Carries out the command of a code lens.
function M.run(command, context)
  local client, test = assert(vim.lsp.get_client_by_id(context.client_id)), context.bufnr
  latest = latest + 1
  local own, params = latest, { command = command.command, arguments = command.arguments }
  local version, file = vim.b[test].changedtick, vim.fn.fnamemodify(vim.api.nvim_buf_get_name(test), ":~:.")
  -- The previous result is cleared first, so that it is never mistaken for this run's.
  vim.diagnostic.reset(markers)
  update("// The test is running.")
  client:request("workspace/executeCommand", params, function(failure, result)
    if own ~= latest then
      return
    elseif failure then
      update("// The test did not run to its end.")
      return vim.notify(failure.message, vim.log.levels.ERROR)
    end
    local place = ""
    if type(result.line) == "number" then
      place = ("// At %s:%d\n"):format(file, result.line + 1) -- `gF` follows this
      if vim.api.nvim_buf_is_loaded(test) and vim.b[test].changedtick == version then
        mark(test, result.line, result.summary)
      end
    end
    show(("// %s\n%s\n%s"):format(result.summary, place, result.output))
    vim.notify(result.summary, levels[result.verdict])
  end, test)
end

return M
