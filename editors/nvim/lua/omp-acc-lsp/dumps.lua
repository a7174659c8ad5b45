-- Pass dumps: the passes and the history of an op in the location list, and what a pass changed as a diff.
local name = require("omp-acc-lsp").name

local M = {}

local MARKS = { failed = "E", uncertain = "W" }

--- Sends a command, and calls `done` with its result unless the server refuses.
local function ask(client, command, argument, done)
  local params = { command = name .. "." .. command, arguments = { argument } }
  client:request("workspace/executeCommand", params, function(failure, result)
    if failure or result.refusal then
      return vim.notify(failure and failure.message or result.refusal, vim.log.levels.WARN)
    end
    done(result)
  end)
end

--- Like `ask`, for the buffer of the current window. `done` also gets that window, if it still shows the buffer.
local function ask_here(command, argument, done)
  local window, buffer = vim.api.nvim_get_current_win(), vim.api.nvim_get_current_buf()
  local client = vim.lsp.get_clients({ name = name, bufnr = buffer })[1]
  if not client then
    return vim.notify(name .. " is not attached to this buffer", vim.log.levels.WARN)
  end
  local cursor = vim.lsp.util.make_position_params(window, client.offset_encoding)
  argument = vim.tbl_extend("keep", argument or {}, cursor.position, cursor.textDocument)
  ask(client, command, argument, function(result)
    if vim.api.nvim_win_is_valid(window) and vim.api.nvim_win_get_buf(window) == buffer then
      done(result, window, client)
    end
  end)
end

--- Returns the column of a row in bytes, from 0.
local function column_of(row, buffer, client)
  local line = vim.api.nvim_buf_get_lines(buffer, row.line, row.line + 1, false)[1] or ""
  return vim.str_byteindex(line, client.offset_encoding, row.character, false)
end

local function list(listing, window, client, with_unchanged)
  local buffer, items, nearest = vim.api.nvim_win_get_buf(window), {}, 1
  local cursor = vim.api.nvim_win_get_cursor(window)[1]
  local function add(rows, prefix)
    for _, row in ipairs(rows) do
      if #row.children > 0 then
        add(row.children, row.state == "unchanged" and "" or row.label .. " ")
      elseif with_unchanged or row.state ~= "unchanged" then
        local text, col = ("%s%s: %s"):format(prefix, row.label, row.description), column_of(row, buffer, client) + 1
        table.insert(items, { bufnr = buffer, lnum = row.line + 1, col = col, text = text, type = MARKS[row.state] })
        nearest = row.line < cursor and #items or nearest
      end
    end
  end
  add(listing.rows, "")
  -- All the items are in one file, whose long name would push their text out of view.
  local function format(info)
    return vim.tbl_map(function(item)
      return ("|%d| %s"):format(item.lnum, item.text)
    end, vim.list_slice(items, info.start_idx, info.end_idx))
  end
  vim.fn.setloclist(window, {}, " ", { title = listing.title, items = items, idx = nearest, quickfixtextfunc = format })
  vim.fn.win_execute(window, "lopen")
end

function M.passes(with_unchanged)
  ask_here("dumpPasses", nil, function(listing, window, client)
    list(listing, window, client, with_unchanged)
  end)
end

function M.history(place)
  ask_here("dumpHistory", place, function(listing, window, client)
    list(listing, window, client, true)
  end)
end

function M.step(place)
  ask_here("dumpStep", place, function(row, window, client)
    vim.fn.win_execute(window, "normal! m'")
    vim.api.nvim_win_set_cursor(window, { row.line + 1, column_of(row, vim.api.nvim_win_get_buf(window), client) })
    vim.fn.win_execute(window, "normal! zvzz")
    vim.notify(row.label .. ": " .. row.description, vim.log.levels[row.state == "uncertain" and "WARN" or "INFO"])
  end)
end

local shown ---@type OmpAccView? each diff replaces the last

function M.diff(place)
  ask_here("dumpDiff", place, function(diff, window)
    local views = require("omp-acc-lsp.preview_view")
    local function close()
      for _, buffer in ipairs(shown and { shown.after, shown.before } or {}) do
        if vim.api.nvim_buf_is_valid(buffer) then
          vim.api.nvim_buf_delete(buffer, { force = true })
        end
      end
    end
    close()
    local result = vim.tbl_extend("keep", diff, { backend = diff.symbol, language = "mlir", notes = {} })
    shown = views.open(window, result, { q = { callback = close, desc = "Close the diff" } }, function() end)
  end)
end

function M.extract(place)
  ask_here("extract", place, function(module, window)
    local buffer = vim.api.nvim_create_buf(true, false)
    vim.api.nvim_buf_set_lines(buffer, 0, -1, true, vim.split(module.text, "\r?\n", { trimempty = true }))
    vim.api.nvim_open_win(buffer, true, { split = "right", win = window })
    vim.bo[buffer].filetype = "mlir"
  end)
end

--- Compiles the current buffer, which may be Fortran, with dumps on. Then it opens the dump and lists its passes.
function M.compile(options)
  -- The server is started here if no MLIR file has needed it yet.
  local config = vim.tbl_extend("force", vim.lsp.config[name], { name = name })
  local client = vim.lsp.get_client_by_id(vim.lsp.start(config, { attach = false, reuse_client = config.reuse_client }) or -1)
  if not (client and vim.wait(30000, function()
    return client.initialized
  end)) then
    return vim.notify(name .. " could not start", vim.log.levels.ERROR)
  end
  local text = table.concat(vim.api.nvim_buf_get_lines(0, 0, -1, true), "\n") .. "\n"
  ask(client, "compileWithDumps", { file = vim.uri_from_bufnr(0), text = text, options = options }, function(dump)
    vim.cmd.tabedit(vim.fn.fnameescape(vim.uri_to_fname(dump.uri)))
    vim.lsp.buf_attach_client(0, client.id)
    M.passes()
    if dump.warning then
      vim.notify(dump.warning, vim.log.levels.WARN)
    end
  end)
end

function M.add_commands(buffer)
  local function add(command, desc, action, argument)
    vim.api.nvim_buf_create_user_command(buffer, "OmpAcc" .. command, function()
      action(argument)
    end, { desc = desc })
  end
  vim.api.nvim_buf_create_user_command(buffer, "OmpAccPasses", function(call)
    M.passes(call.bang)
  end, { bang = true, desc = "List the passes of this dump that changed something, or with ! all" })
  add("Diff", "Show what the pass of this section changed", M.diff)
  add("History", "List the states of the op or symbol under the cursor", M.history)
  add("PreviousState", "Go to the previous state of this op or symbol that differs", M.step, { forward = false })
  add("NextState", "Go to the next state of this op or symbol that differs", M.step, { forward = true })
  add("Extract", "Open this function with all that it needs as a module", M.extract)
end

return M
