-- What lsp/omp-acc-lsp.lua needs: the server's path, and what happens when it attaches to a buffer.
local M = { name = "omp-acc-lsp" }

local TABLES = { toolchain = " (your tree)", reading = " (reading your tree)", failed = " (bundled)" }

--- Returns the server on PATH, or else the one that `scripts/setup` has installed in this plugin's clone.
function M.server()
  local clone = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h:h")
  local own = vim.fs.joinpath(clone, ".venv", "bin", M.name)
  return vim.fn.executable(M.name) == 0 and vim.fn.executable(own) == 1 and own or M.name
end

--- Returns text for a status line: "LLVM 22", or "" for a buffer that the server does not have.
function M.status(buffer)
  local status = vim.b[buffer or 0].omp_acc_lsp_release
  if not status then
    return ""
  end
  return ("LLVM %d%s"):format(status.release, TABLES[status.tables] or status.standsInFor and " (nearest)" or "")
end

function M.on_release(_, status, context)
  status.standsInFor = status.standsInFor ~= vim.NIL and status.standsInFor or nil
  local client = vim.lsp.get_client_by_id(context.client_id)
  for buffer in pairs(client and client.attached_buffers or {}) do
    if vim.api.nvim_buf_is_loaded(buffer) and vim.uri_from_bufnr(buffer) == status.uri then
      vim.b[buffer].omp_acc_lsp_release = status
      vim.cmd.redrawstatus({ bang = true })
    end
  end
end

function M.show_references(command, context)
  local client = assert(vim.lsp.get_client_by_id(context.client_id))
  local items = vim.lsp.util.locations_to_items(command.arguments[3], client.offset_encoding)
  vim.fn.setqflist({}, " ", { title = "References", items = items })
  vim.cmd("botright cwindow")
end

local function show_code_lenses(buffer)
  if vim.lsp.codelens.enable then
    -- During `LspAttach`, Neovim 0.12 would ask twice, and never resolve the lenses of the second answer.
    return vim.defer_fn(function()
      if vim.api.nvim_buf_is_loaded(buffer) then
        vim.lsp.codelens.enable(true, { bufnr = buffer })
      end
    end, 1)
  end
  -- Neovim 0.11 asks only when told to.
  local function refresh()
    vim.lsp.codelens.refresh({ bufnr = buffer })
  end
  local group = vim.api.nvim_create_augroup(M.name .. ".lenses", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  local events = { "BufEnter", "InsertLeave", "TextChanged" }
  vim.api.nvim_create_autocmd(events, { group = group, buffer = buffer, callback = refresh })
  refresh()
end

local function add_preview_commands(buffer)
  local preview = require("omp-acc-lsp.preview")
  local function add(command, nargs, desc, action)
    vim.api.nvim_buf_create_user_command(buffer, "OmpAcc" .. command, action, { nargs = nargs, desc = desc })
  end
  add("Preview", "*", "Show what passes would make of this module", function(call)
    preview.choose(call.fargs)
  end)
  add("PreviewPipeline", 1, "Show what a pipeline of your mlir-opt or fir-opt would make of it", function(call)
    preview.choose({ { pipeline = call.args } })
  end)
  add("PreviewLlvmIr", 0, "Show this module as LLVM IR", function()
    preview.choose({ { translate = "llvm-ir" } })
  end)
  add("PreviewThen", "*", "Add further passes to the preview", function(call)
    preview.chain(buffer, call.fargs)
  end)
  local keys = preview.keys(buffer)
  for command, key in pairs({ Scope = keys.s, Refresh = keys.r, Apply = keys.a, Close = keys.q }) do
    add("Preview" .. command, 0, key.desc, key.callback)
  end
end

local function add_commands(client, buffer)
  local fortran = require("omp-acc-lsp.fortran")
  if fortran.is_fortran(buffer) then
    fortran.on_attach(client, buffer)
  else
    add_preview_commands(buffer)
    require("omp-acc-lsp.dumps").add_commands(buffer)
  end
  require("omp-acc-lsp.run").add_commands(client, buffer)
  vim.api.nvim_buf_create_user_command(buffer, "OmpAccRelease", function(call)
    if call.args == "" then
      local status = vim.b[buffer].omp_acc_lsp_release
      return vim.notify(status and M.status(buffer) .. ": " .. status.reason or "The release is not known yet")
    end
    client.settings = vim.tbl_deep_extend("force", client.settings, { [M.name] = { llvm = call.args } })
    client:notify("workspace/didChangeConfiguration", { settings = client.settings })
    require("omp-acc-lsp.preview").refresh_all()
  end, {
    nargs = "?",
    desc = "Show or choose the LLVM release to agree with",
    complete = function()
      return { "auto", "20", "21", "22", "23", "main", "toolchain" }
    end,
  })
end

local function on_attach(event)
  local client = vim.lsp.get_client_by_id(event.data.client_id)
  if not client or client.name ~= M.name or vim.b[event.buf].omp_acc_lsp_preview then
    return
  end
  add_commands(client, event.buf)
  if client:supports_method("textDocument/inlayHint", event.buf) then
    vim.lsp.inlay_hint.enable(true, { bufnr = event.buf })
  end
  if client:supports_method("textDocument/codeLens") then
    show_code_lenses(event.buf)
  end
end

--- Uses autocommands, because an `on_attach` in the config would displace the user's own.
function M.prepare()
  local group, link = vim.api.nvim_create_augroup(M.name, {}), require("omp-acc-lsp.highlights").link
  vim.api.nvim_create_autocmd("LspAttach", { group = group, callback = on_attach })
  vim.api.nvim_create_autocmd("ColorScheme", { group = group, callback = link })
  vim.api.nvim_create_autocmd("OptionSet", { group = group, pattern = "background", callback = link })
  link()
end

return M
