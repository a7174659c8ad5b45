-- Usage: nvim -l runtime.lua [PREVIEWS] FIR, with the plugin on the runtime path, on copies of previews.mlir
-- and fir.mlir. Without PREVIEWS there is no tco. Lowers to runtime calls, and prints as JSON what the user sees.
local seen = {}

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua"))
local ONE = "omp-to-runtime of one construct"

vim.notify = function(message)
  seen.refusal = message
end

local function take_action(file, line, title)
  vim.cmd.edit(vim.fn.fnameescape(file))
  user.wait_for("server", function()
    return vim.fn.exists(":OmpAccPreview") == 2
  end)
  vim.cmd(tostring(line))
  table.insert(user.menus.picks, 1, title)
  vim.lsp.buf.code_action()
end

local function append(line)
  vim.api.nvim_buf_set_lines(0, -1, -1, true, { line })
end

local function lower_one_construct(file)
  local title = ("after %s (bundled)"):format(ONE)
  take_action(file, 12, "Preview omp-to-runtime for this omp.parallel")
  seen.keeps_target = user.shown(title, "__kmpc_fork_call"):find("omp.target {", 1, true) ~= nil
  append("llvm.func @added()")
  user.shown(title, "@added")

  local function notice()
    return vim.wo[user.side(title)].winbar:match("Out of date[^%%]*")
  end
  vim.cmd("let &undolevels = &undolevels | silent 11,15delete") -- the option ends the last block of undo
  seen.cut = user.wait_for("notice", notice)
  vim.cmd.OmpAccPreviewApply()
  seen.reason, seen.refusal = seen.refusal, nil
  vim.cmd("silent undo")
  user.wait_for("refresh", function()
    return not notice()
  end)
  seen.is_back = user.shown(title, "__kmpc_fork_call"):find("omp.parallel private", 1, true) == nil

  vim.cmd("5") -- the preview stays with its construct
  vim.cmd.OmpAccPreviewScope()
  seen.is_narrowed_to = user.shown("before", "llvm.func"):match("@%w+")
  vim.cmd.OmpAccPreviewClose()
  user.closed()
  vim.cmd("silent write")
end

vim.lsp.enable("omp-acc-lsp")
local on_fir = "Preview omp-to-runtime for this omp.parallel, after tco"
if arg[2] then
  lower_one_construct(arg[1])
  local title = ("after conversion to the llvm dialect, %s (tco, bundled)"):format(ONE)
  take_action(arg[2], 4, on_fir)
  user.shown(title, "__kmpc_fork_call")
  seen.hides_fir = not user.shown("before", "omp.parallel"):find("fir.store", 1, true)
  append("func.func private @added()")
  seen.waits_for_tco = user.wait_for("notice", function()
    return vim.wo[user.side(title)].winbar:find("Out of date: write the buffer") ~= nil
  end)
else
  user.menus.picks = { "omp-materialize-privatizers" }
  take_action(arg[1], 4, on_fir)
  user.shown("after omp-materialize-privatizers (bundled)", "fir.alloca")
  seen.instead = user.menus.shown[2]
end

io.stdout:write(vim.json.encode(seen))
