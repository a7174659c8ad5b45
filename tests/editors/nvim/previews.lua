-- Usage: nvim -l previews.lua FILE, with the plugin on the runtime path and FILE a copy of previews.mlir.
-- Chains, narrows and applies previews, and prints as JSON what the user sees.
local seen = {}

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua"))
local wait_for, text_of, side, shown, menus = user.wait_for, user.text_of, user.side, user.shown, user.menus

vim.ui.input = function(_, done)
  done("llvm.func(cse)")
end
vim.notify = function(message)
  seen.refusal = message
end

vim.lsp.enable("omp-acc-lsp")
vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local source = vim.api.nvim_get_current_buf()
local original = text_of(source)
wait_for("server", function()
  return vim.fn.exists(":OmpAccPreview") == 2
end)

local first = "after omp-materialize-privatizers (bundled)"
local both = "after omp-materialize-privatizers, omp-mark-declare-target (bundled)"
menus.picks = { "omp-materialize-privatizers", "omp-mark-declare-target" }
vim.cmd("11")
vim.cmd.OmpAccPreview()
shown(first, "llvm.alloca")
seen.opens_at = vim.fn.getbufoneline(vim.fn.winbufnr(side(first)), vim.fn.line(".", side(first)))
vim.cmd.OmpAccPreviewThen()
local whole = shown(both, "declare_target")
seen.menus = vim.deepcopy(menus.shown)

vim.cmd.OmpAccPreviewScope()
seen.narrowed = { before = shown("before", "@team"):match("[^(]*"), after = shown(both, "@team"):match("[^(]*") }
seen.remark = vim.api.nvim_eval_statusline(vim.wo[side(both)].winbar, { maxwidth = 200 }).str
vim.cmd.OmpAccPreviewScope()
shown(both, "declare_target")

vim.fn.win_execute(side(both), "normal a")
user.closed()
seen.is_applied = text_of(source) == whole
vim.cmd("silent undo")
seen.is_undone = text_of(source) == original

menus.picks = { "Pick a pass", "cse:" }
vim.cmd.OmpAccPreview()
seen.pass_removes = shown("before", "llvm.add") and not shown("after cse (mlir-opt)", "@team"):find("llvm.add")

local typed = "after llvm.func(cse) (mlir-opt)"
menus.picks = { "Type a pipeline" }
vim.cmd.OmpAccPreview()
shown(typed, "@team")
vim.api.nvim_buf_set_lines(source, -1, -1, true, { "llvm.func @added()" })
seen.notice = wait_for("notice", function()
  return vim.wo[side(typed)].winbar:match("Out of date[^%%]*")
end)
vim.cmd.OmpAccPreviewApply()
wait_for("refusal", function()
  return seen.refusal
end)
seen.has_run_on_edit = shown(typed, "@team"):find("@added") ~= nil
vim.cmd("silent write")
shown(typed, "@added")

vim.cmd.OmpAccPreviewLlvmIr()
local translated = "after translation to LLVM IR (mlir-translate)"
shown(translated, "define void @team(")
seen.language = vim.bo[vim.api.nvim_win_get_buf(side(translated))].filetype
seen.is_llvm_ir_a_diff = vim.wo[side(translated)].diff or side("before") ~= nil
vim.cmd.OmpAccPreviewClose()
user.closed()

io.stdout:write(vim.json.encode(seen))
