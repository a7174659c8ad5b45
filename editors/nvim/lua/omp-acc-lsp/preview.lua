-- Shows what passes would make of a buffer in a read-only diff split, and keeps that up to date.
local name = require("omp-acc-lsp").name

local M = {}

local QUIET_MS = 200
local marks = vim.api.nvim_create_namespace(name .. ".preview")

---@class OmpAccPreview
---@field client_id integer
---@field source integer
---@field request table the argument of the server's command
---@field mark? integer follows `request.line` through edits
---@field buffer? integer
---@field edits integer counts what made it out of date, so that only the latest answer is shown

---@type table<integer, OmpAccPreview> by source buffer, which has one at a time
local open = {}

--- Calls `done(result)`, or `done(nil, reason)`.
local function run(preview, done)
  -- A restart leaves the buffer with another client.
  local client = vim.lsp.get_clients({ name = name, bufnr = preview.source })[1]
  if not client then
    return done(nil, name .. " is not running")
  end
  if preview.mark then
    preview.request.line = vim.api.nvim_buf_get_extmark_by_id(preview.source, marks, preview.mark, {})[1]
  end
  local params = { command = name .. ".preview", arguments = { preview.request } }
  client:request("workspace/executeCommand", params, function(failure, result)
    local reason = failure and failure.message or result.refusal
    done(not reason and result or nil, reason)
  end, preview.source)
end

local function set_notice(preview, notice)
  for _, window in ipairs(vim.fn.win_findbuf(preview.buffer)) do
    vim.wo[window][0].winbar = notice and "%#WarningMsg#%<" .. notice:gsub("%c", " "):gsub("%%", "%%%%") or ""
  end
end

local function fill(preview, result)
  local lines = vim.split(result.text:gsub("\r?\n$", ""), "\r?\n")
  local options = vim.bo[preview.buffer]
  options.modifiable, options.readonly = true, false
  vim.api.nvim_buf_set_lines(preview.buffer, 0, -1, true, lines)
  options.modifiable, options.readonly = false, true
  set_notice(preview, result.diff == "" and "Nothing changes" or nil)
end

local function schedule(preview)
  preview.edits = preview.edits + 1
  local edits = preview.edits
  local function is_latest()
    return open[preview.source] == preview and preview.edits == edits
  end
  local function update(result, reason)
    if is_latest() and result then
      fill(preview, result)
      vim.api.nvim_buf_call(preview.buffer, vim.cmd.diffupdate)
    elseif is_latest() then
      set_notice(preview, "Out of date: " .. reason)
    end
  end
  vim.defer_fn(function()
    if is_latest() then
      run(preview, update)
    end
  end, QUIET_MS)
end

local function close(preview)
  if preview and vim.api.nvim_buf_is_valid(preview.buffer) then
    vim.api.nvim_buf_delete(preview.buffer, { force = true })
  end
end

--- Returns what undoes it.
local function start_diff(window)
  local buffer, lenses = vim.api.nvim_win_get_buf(window), vim.lsp.codelens
  local wrapped, had_lenses = vim.wo[window].wrap, lenses.enable and lenses.is_enabled({ bufnr = buffer })
  vim.fn.win_execute(window, "diffthis")
  vim.wo[window][0].wrap = true -- most changes are far to the right
  if had_lenses then -- their lines would put the two sides out of step
    lenses.enable(false, { bufnr = buffer })
  end
  return function()
    if vim.api.nvim_win_is_valid(window) then
      vim.fn.win_execute(window, "diffoff")
      vim.wo[window][0].wrap = wrapped
    end
    if had_lenses and vim.api.nvim_buf_is_loaded(buffer) then
      lenses.enable(true, { bufnr = buffer })
    end
  end
end

local function follow(preview, end_diff)
  local function on_change()
    if open[preview.source] ~= preview then
      return true -- which detaches
    end
    schedule(preview)
  end
  vim.api.nvim_buf_attach(preview.source, false, {
    on_lines = on_change,
    on_reload = on_change,
    on_detach = vim.schedule_wrap(function()
      close(preview)
    end),
  })
  vim.api.nvim_create_autocmd("BufWipeout", {
    buffer = preview.buffer,
    callback = function()
      open[preview.source] = nil
      end_diff()
    end,
  })
end

local function split(preview, result, source_window)
  local buffer = vim.api.nvim_create_buf(false, true)
  preview.buffer, open[preview.source] = buffer, preview
  local passes = table.concat(preview.request.passes, ",")
  vim.api.nvim_buf_set_name(buffer, ("%s://%d/after-%s"):format(name, preview.source, passes))
  vim.b[buffer].omp_acc_lsp_preview = true
  vim.bo[buffer].bufhidden, vim.bo[buffer].undolevels, vim.bo[buffer].filetype = "wipe", -1, "mlir"
  local window = vim.api.nvim_open_win(buffer, false, { split = "right", win = source_window })
  fill(preview, result)
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buffer, desc = "Close the preview" })
  local end_diff = start_diff(source_window)
  start_diff(window)
  -- The server gives the result its colours, hover and navigation. Its findings are those of the source.
  vim.diagnostic.enable(false, { bufnr = buffer })
  vim.lsp.buf_attach_client(buffer, preview.client_id)
  follow(preview, end_diff)
end

---@param request { uri: string, passes: string[], line?: integer }
function M.show(client_id, request)
  local source = vim.uri_to_bufnr(request.uri)
  local preview = { client_id = client_id, source = source, request = vim.deepcopy(request), edits = 0 }
  local tick = vim.b[source].changedtick
  run(preview, function(result, reason)
    if not result then
      return vim.notify(reason, vim.log.levels.WARN)
    end
    local window = vim.api.nvim_get_current_buf() == source and vim.fn.win_getid() or vim.fn.bufwinid(source)
    if window == -1 then
      return
    end
    close(open[source])
    vim.api.nvim_buf_clear_namespace(source, marks, 0, -1)
    preview.mark = request.line and vim.api.nvim_buf_set_extmark(source, marks, request.line, 0, { strict = false })
    split(preview, result, window)
    if vim.b[source].changedtick ~= tick then
      schedule(preview)
    end
  end)
end

--- Offers the passes that would change something at the cursor.
function M.choose()
  vim.lsp.buf.code_action({ context = { only = { "refactor.rewrite.preview" }, diagnostics = {} }, apply = true })
end

--- For a change of the settings.
function M.refresh_all()
  for _, preview in pairs(open) do
    schedule(preview)
  end
end

return M
