-- Asks what passes would make of a buffer, and keeps the answer that is shown up to date.
local name = require("omp-acc-lsp").name
local passes = require("omp-acc-lsp.passes")
local views = require("omp-acc-lsp.preview_view")

local M = {}

local QUIET_MS = 200
local marks = vim.api.nvim_create_namespace(name .. ".preview")

---@class OmpAccPreview
---@field source integer
---@field request table the argument of the server's command
---@field mark? integer follows `request.line` through edits, or the name of the one construct that is previewed
---@field refusal? string why the last request got no result
---@field result? table the one that is shown
---@field view? OmpAccView
---@field turn integer counts the changes that made it out of date, so that only the latest answer is shown
---@field cancel? function stops the request that is under way

---@type table<integer, OmpAccPreview>, table<integer, OmpAccPreview> by source buffer, which has one of each at a time
local open, awaited = {}, {}

local function warn(reason)
  vim.notify(reason, vim.log.levels.WARN)
end

local function uses_tools(preview)
  return vim.iter(preview.request.passes):any(function(step)
    return type(step) ~= "string" and not step.construct
  end)
end

--- Returns whether one construct is previewed. Its line then says which, and must not follow the cursor.
local function is_of_one_construct(preview)
  return vim.iter(preview.request.passes):any(function(step)
    return type(step) ~= "string" and step.construct ~= nil
  end)
end

local function line_of(preview)
  local position = preview.mark and vim.api.nvim_buf_get_extmark_by_id(preview.source, marks, preview.mark, {})
  return position and position[1] or preview.request.line
end

--- The mark on a construct's name becomes invalid when that is deleted, and valid again when that is undone.
local function set_mark(preview, construct)
  local line, column, options = preview.request.line, 0, { strict = false }
  if construct then
    local text = vim.api.nvim_buf_get_lines(preview.source, construct.line, construct.line + 1, false)[1] or ""
    line, column = construct.line, (text:find(construct.name, 1, true) or 1) - 1
    options.end_col, options.invalidate = column + #construct.name, true
  end
  vim.api.nvim_buf_clear_namespace(preview.source, marks, 0, -1)
  preview.mark = line and vim.api.nvim_buf_set_extmark(preview.source, marks, line, column, options)
end

--- Returns a message if the previewed construct has been deleted.
local function loss_of(preview)
  local construct = preview.result.construct
  local mark = construct and vim.api.nvim_buf_get_extmark_by_id(preview.source, marks, preview.mark, { details = true })
  return mark and mark[3].invalid and ("The `%s` of this preview is gone."):format(construct.name) or nil
end

local function cancel(preview)
  if preview then
    preview.turn = preview.turn + 1
    if preview.cancel then
      preview.cancel()
    end
  end
end

--- Calls `done(result)` or `done(nil, reason, instead)`, unless it is cancelled first.
local function run(preview, done)
  cancel(preview)
  local turn, lines = preview.turn, vim.api.nvim_buf_get_lines(preview.source, 0, -1, true)
  preview.request.line = line_of(preview)
  preview.cancel = passes.execute(preview.source, "preview", preview.request, function(result, reason, instead)
    if preview.turn ~= turn then
      return
    end
    -- `before` is kept only where the other side of the diff is not the buffer itself.
    if result and result.language == "mlir" and (uses_tools(preview) or preview.request.scope == "function") then
      result.before = result.before or table.concat(lines, "\n")
    elseif result then
      result.before = nil
    end
    done(result, reason, instead)
  end)
end

local function refresh(preview)
  local function show(result, reason)
    preview.result, preview.refusal = result or preview.result, reason
    views.fill(preview.view, preview.result, reason)
  end
  if loss_of(preview) then
    return show(nil, loss_of(preview))
  end
  run(preview, show)
end

--- A tool does not run at each edit.
local function outdate(preview)
  cancel(preview)
  preview.refusal = nil
  local turn = preview.turn
  vim.defer_fn(function()
    if preview.turn == turn and uses_tools(preview) then
      views.fill(preview.view, preview.result, "write the buffer or use :OmpAccPreviewRefresh to run the tool again")
    elseif preview.turn == turn then
      refresh(preview)
    end
  end, QUIET_MS)
end

local function follow(preview)
  local function while_open(action)
    return function()
      if open[preview.source] ~= preview then
        return true -- which detaches
      end
      action(preview)
    end
  end
  vim.api.nvim_buf_attach(preview.source, false, {
    on_lines = while_open(outdate),
    on_reload = while_open(outdate),
    on_detach = vim.schedule_wrap(function()
      cancel(preview)
      views.close(preview.view)
    end),
  })
  if uses_tools(preview) then
    vim.api.nvim_create_autocmd("BufWritePost", { buffer = preview.source, callback = while_open(refresh) })
  end
end

local function close(source)
  cancel(awaited[source])
  if open[source] then
    views.close(open[source].view)
  end
end

---@param request { uri: string, passes: (string|table)[], line?: integer, scope?: string }
function M.show(request)
  local source = vim.uri_to_bufnr(request.uri)
  local preview, tick = { source = source, request = vim.deepcopy(request), turn = 0 }, vim.b[source].changedtick
  cancel(awaited[source])
  awaited[source] = preview
  run(preview, function(result, reason, instead)
    awaited[source] = nil
    if not result then
      return passes.refused(reason, instead, function(chosen)
        M.show({ uri = request.uri, line = request.line, passes = chosen })
      end)
    end
    local window = vim.api.nvim_get_current_buf() == source and vim.fn.win_getid() or vim.fn.bufwinid(source)
    if window == -1 then
      return
    end
    close(source)
    set_mark(preview, result.construct)
    preview.result, open[source] = result, preview
    preview.view = views.open(window, result, M.keys(source), function()
      cancel(preview)
      open[source] = nil
    end)
    follow(preview)
    if vim.b[source].changedtick ~= tick then
      outdate(preview)
    end
  end)
end

--- Previews `steps` at the cursor, or without any those that the user picks.
---@param steps? (string|table)[]
function M.choose(steps)
  local place = { uri = vim.uri_from_bufnr(0), line = vim.fn.line(".") - 1 }
  passes.given_or_picked(steps, place, function(chosen)
    M.show({ uri = place.uri, line = place.line, passes = chosen })
  end)
end

local function show_changed(preview, changes)
  if loss_of(preview) then
    return warn(loss_of(preview))
  end
  M.show(vim.tbl_extend("force", preview.request, { line = line_of(preview) }, changes))
end

local function on_preview(action)
  return function(source, ...)
    if not open[source] then
      return warn("This buffer has no preview")
    end
    action(open[source], ...)
  end
end

--- The actions on a preview. Each takes the source buffer.
M.close = close

M.chain = on_preview(function(preview, steps)
  local place = { uri = preview.request.uri, line = line_of(preview), id = preview.result.id }
  passes.given_or_picked(steps, place, function(chosen)
    show_changed(preview, { passes = vim.list_extend(vim.deepcopy(preview.request.passes), chosen) })
  end)
end)

M.toggle_scope = on_preview(function(preview)
  local is_narrow = preview.request.scope == "function"
  local line = is_of_one_construct(preview) and line_of(preview) or vim.fn.line(".", preview.view.source_window) - 1
  show_changed(preview, is_narrow and { scope = "file" } or { scope = "function", line = math.max(line, 0) })
end)

M.refresh = on_preview(refresh)

M.apply = on_preview(function(preview)
  if preview.refusal then
    return warn("This preview cannot be applied: " .. preview.refusal)
  end
  local request = { uri = preview.request.uri, id = preview.result.id }
  passes.execute(preview.source, "applyPreview", request, function(result, reason)
    if not result then
      return warn(reason)
    end
    views.close(preview.view)
  end)
end)

--- Returns the key mappings for the buffers of a preview.
function M.keys(source)
  local function key(action, desc)
    return {
      desc = desc,
      callback = function()
        action(source)
      end,
    }
  end
  return {
    q = key(M.close, "Close the preview"),
    a = key(M.apply, "Apply the preview"),
    p = key(M.chain, "Add a further pass"),
    s = key(M.toggle_scope, "Show the function or the file"),
    r = key(M.refresh, "Refresh the preview"),
  }
end

--- Updates the previews after a change of the settings.
function M.refresh_all()
  for _, preview in pairs(open) do
    outdate(preview)
  end
end

return M
