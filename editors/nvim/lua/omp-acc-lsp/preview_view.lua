-- The windows of a preview: a read-only diff against the source, or beside it against a side of its own.
-- LLVM IR is shown without a diff.
local name = require("omp-acc-lsp").name

local M = {}

local notes = vim.api.nvim_create_namespace(name .. ".notes")

---@class OmpAccView
---@field source integer
---@field source_window integer
---@field after integer a buffer
---@field before? integer a buffer, for a function alone or for what a tool was given
---@field shown? table the result in them

--- Puts a window in diff mode, and returns a function that undoes that.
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

local function set_text(buffer, text)
  local options = vim.bo[buffer]
  options.modifiable, options.readonly = true, false
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(text:gsub("\r?\n$", ""), "\r?\n"))
  options.modifiable, options.readonly = false, true
end

local function set_notices(view, result, staleness)
  local notices, placed = { result.diff == "" and "Nothing changes" or nil }, {}
  for _, note in ipairs(result.notes) do
    table.insert(notices, note.text)
    if type(note.line) == "number" and not staleness then
      table.insert(placed, { lnum = note.line, col = 0, severity = "INFO", source = note.pass, message = note.message })
    end
  end
  vim.diagnostic.set(notes, view.source, placed)
  local notice = staleness and "Out of date: " .. staleness or table.concat(notices, ". ")
  notice = notice:gsub("%c", " "):gsub("%%", "%%%%")
  for _, window in ipairs(vim.fn.win_findbuf(view.after)) do
    vim.wo[window][0].winbar = notice ~= "" and "%#WarningMsg#" .. notice .. "%<" or ""
  end
end

---@param staleness? string why the result is not of the source as it is
function M.fill(view, result, staleness)
  if result ~= view.shown then
    view.shown = result
    set_text(view.after, result.after or result.text)
    if view.before then
      set_text(view.before, result.before)
    end
    vim.api.nvim_buf_call(view.after, vim.cmd.diffupdate)
  end
  set_notices(view, result, staleness)
end

function M.close(view)
  if vim.api.nvim_buf_is_valid(view.after) then
    vim.api.nvim_buf_delete(view.after, { force = true })
  end
end

local function scratch(source, title, language, keys)
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, ("%s://%d/%d/%s"):format(name, source, buffer, title))
  vim.b[buffer].omp_acc_lsp_preview = true
  vim.bo[buffer].bufhidden, vim.bo[buffer].undolevels, vim.bo[buffer].filetype = "wipe", -1, language
  for key, mapping in pairs(keys) do
    vim.keymap.set("n", key, mapping.callback, { buffer = buffer, desc = mapping.desc, nowait = true })
  end
  -- The server gives it semantic tokens, hover and navigation. Its findings are those of the source.
  local client = vim.lsp.get_clients({ name = name, bufnr = source })[1]
  if client and language == "mlir" then
    vim.diagnostic.enable(false, { bufnr = buffer })
    vim.lsp.buf_attach_client(buffer, client.id)
  end
  return buffer
end

--- A side of the preview's own follows it. The source's window and cursor stay where they are.
local function reveal(window, line, other)
  vim.api.nvim_win_call(window, function()
    vim.fn.winrestview({ lnum = line, topline = math.max(line - 5, 1) })
    if other then
      vim.cmd("normal! zz")
    end
  end)
end

---@return OmpAccView
function M.open(source_window, result, keys, on_close)
  local source = vim.api.nvim_win_get_buf(source_window)
  local view = { source = source, source_window = source_window }
  view.after = scratch(source, ("after %s (%s)"):format(result.title, result.backend), result.language, keys)
  view.before = result.before and scratch(source, "before", "mlir", keys)
  local window = vim.api.nvim_open_win(view.after, false, { split = "right", win = source_window })
  local other = view.before and vim.api.nvim_open_win(view.before, false, { split = "above", win = window })
  M.fill(view, result)
  local end_diff = function() end
  if result.language == "mlir" then
    end_diff = start_diff(other or source_window)
    start_diff(window)
  end
  if result.focus then
    reveal(window, result.focus + 1, other)
  end

  local is_closed = false
  local function on_wipeout(event)
    if is_closed then
      return
    end
    is_closed = true
    on_close()
    end_diff()
    vim.diagnostic.reset(notes, source)
    local remaining = event.buf == view.after and view.before or view.after
    if remaining ~= event.buf then
      vim.schedule(function() -- a window cannot close while another is closing
        pcall(vim.api.nvim_buf_delete, remaining, { force = true })
      end)
    end
  end
  for _, buffer in ipairs({ view.after, view.before }) do
    vim.api.nvim_create_autocmd("BufWipeout", { buffer = buffer, callback = on_wipeout })
  end
  return view
end

return M
