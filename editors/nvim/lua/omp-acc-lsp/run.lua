-- Runs a lit test's RUN line through the server, and shows the result and the output in a split below.
local name = require("omp-acc-lsp").name

local M = {}

local levels = { passed = vim.log.levels.INFO, failed = vim.log.levels.WARN, refused = vim.log.levels.WARN }
local marks = vim.api.nvim_create_namespace(name .. ".run")

-- Each run replaces the last, so that windows do not pile up.
local report ---@type integer?
local latest = 0

local function has_report()
  return report and vim.api.nvim_buf_is_loaded(report)
end

local function update(text)
  if has_report() then
    vim.api.nvim_buf_clear_namespace(report, marks, 0, -1)
    vim.bo[report].modifiable = true
    vim.api.nvim_buf_set_lines(report, 0, -1, true, vim.split(text, "\n", { trimempty = true }))
    vim.bo[report].modifiable = false
  end
end

---@param miss integer? the line with the nearest miss, from 0
local function show(text, miss)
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
  local line = math.min(miss or 0, vim.api.nvim_buf_line_count(report) - 1)
  vim.api.nvim_win_set_cursor(window, { line + 1, 0 })
  if miss then
    vim.api.nvim_buf_set_extmark(report, marks, line, 0, { line_hl_group = "Visual" })
  end
end

--- Carries out the command of a code lens.
function M.run(command, context)
  local client, test = assert(vim.lsp.get_client_by_id(context.client_id)), context.bufnr
  latest = latest + 1
  local own, params = latest, { command = command.command, arguments = command.arguments }
  local file = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(test), ":~:.")
  -- The previous result is cleared first, so that it is never mistaken for this run's.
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
    end
    local heading = ("// %s\n%s\n"):format(result.summary, place)
    local _, above = heading:gsub("\n", "")
    show(heading .. result.output, type(result.outputLine) == "number" and above + result.outputLine or nil)
    vim.notify(result.summary, levels[result.verdict])
  end, test)
end

function M.add_commands(client, buffer)
  vim.api.nvim_buf_create_user_command(buffer, "OmpAccRun", function()
    local arguments = { { uri = vim.uri_from_bufnr(buffer) } }
    M.run({ command = name .. ".runTest", arguments = arguments }, { client_id = client.id, bufnr = buffer })
  end, { desc = "Run every RUN line of this test" })
  vim.api.nvim_buf_create_user_command(buffer, "OmpAccUpdateChecks", function(call)
    local arguments = { { uri = vim.uri_from_bufnr(buffer), all = call.bang } }
    client:exec_cmd({ title = "", command = name .. ".updateChecks", arguments = arguments }, { bufnr = buffer })
  end, { bang = true, desc = "Write or refresh the CHECK lines of this test; with !, for every line of the output" })
end

return M
