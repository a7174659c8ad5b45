-- Usage: nvim -l plugin.lua FILE, with the plugin on the runtime path and FILE a copy of session.mlir.
-- Does what a user would, and prints as JSON what the user sees.
local seen = {}

local user = dofile(vim.fs.joinpath(vim.fs.dirname(arg[0]), "user.lua"))
local wait_for, text_of = user.wait_for, user.text_of

local function go_to(line, word)
  vim.api.nvim_win_set_cursor(0, { line, vim.fn.getline(line):find(word, 1, true) - 1 })
end

local function other_window()
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(function(window)
    return window ~= vim.api.nvim_get_current_win()
  end)
end

local function errors()
  return vim.diagnostic.get(0, { severity = vim.diagnostic.severity.ERROR })
end

local function take_action(title)
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.title:find(title, 1, true)
    end,
  })
end

vim.lsp.enable("omp-acc-lsp")
vim.cmd.edit(vim.fn.fnameescape(arg[1]))
local source, plugin = vim.api.nvim_get_current_buf(), require("omp-acc-lsp")
seen.commentstring = vim.bo.commentstring

local found = wait_for("diagnostic", function()
  return errors()[1]
end)
seen.squiggle = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})[1]

go_to(13, "%mine")
vim.lsp.buf.hover()
local hover = wait_for("hover", other_window)
seen.hover = text_of(vim.api.nvim_win_get_buf(hover))
vim.api.nvim_win_close(hover, true)

go_to(9, "@whole")
vim.lsp.buf.definition()
wait_for("jump", function()
  return vim.fn.line(".") ~= 9
end)
seen.jump = vim.fn.getline("."):sub(vim.fn.col("."))

local notify = vim.notify
vim.notify = function(message)
  seen.refusal = message
end
vim.cmd.OmpAccPreview("omp-mark-declare-target")
wait_for("refusal", function()
  return seen.refusal
end)
vim.notify = notify

go_to(12, "@countr")
take_action("@counter")
wait_for("fix", function()
  return #errors() == 0
end)
seen.fixed = vim.fn.getline(12)

take_action("Preview omp-mark-declare-target")
local window = wait_for("preview", other_window)
local preview = vim.api.nvim_win_get_buf(window)
seen.preview = {
  line = vim.fn.getbufoneline(preview, 7),
  is_diff = vim.wo[window].diff and vim.wo.diff,
  is_modifiable = vim.bo[preview].modifiable,
  has_as_many_lines = vim.api.nvim_buf_line_count(preview) == vim.fn.line("$"),
  source_line = vim.fn.getline(7),
}
seen.token = wait_for("colour in the preview", function()
  return (vim.lsp.semantic_tokens.get_at_pos(preview, 0, 0) or {})[1]
end).type
seen.is_construct_bold = vim.api.nvim_get_hl(0, { name = "@lsp.typemod.keyword.defaultLibrary.mlir", link = false }).bold

-- The preview stays with its chunk when another is put before it.
vim.api.nvim_buf_set_lines(source, 0, 0, true, vim.split(("// more\n"):rep(20) .. "// -----", "\n"))
wait_for("refresh", function()
  return text_of(preview):find("// more", 1, true)
end)
seen.refreshed = vim.fn.getbufoneline(preview, 28)
vim.api.nvim_buf_set_lines(source, -1, -1, true, { '"test.use"(%absent) : (i32) -> ()' })
wait_for("notice", function()
  return vim.wo[window].winbar ~= ""
end)
seen.notice = vim.api.nvim_eval_statusline(vim.wo[window].winbar, { maxwidth = 200 }).str
vim.api.nvim_win_close(window, true)
seen.is_diff_after_closing = vim.wo.diff

seen.releases = { plugin.status() }
vim.cmd.OmpAccRelease("21")
wait_for("other release", function()
  return plugin.status() ~= seen.releases[1]
end)
seen.releases[2] = plugin.status()

local client = vim.lsp.get_clients({ bufnr = source })[1]
local lenses = client:request_sync("textDocument/codeLens", { textDocument = { uri = vim.uri_from_bufnr(0) } }, 90000)
local lens = lenses.result[1]
lens = lens.command and lens or client:request_sync("codeLens/resolve", lens, 90000).result
client:exec_cmd(lens.command, { bufnr = source })
local use = vim.fn.getqflist()[1]
seen.use = vim.fn.getbufoneline(source, use.lnum):sub(use.col):match("%S+")

vim.cmd.checkhealth("omp-acc-lsp")
seen.health = wait_for("report", function()
  return text_of(0):match("omp%-acc%-lsp.*because.*")
end)

io.stdout:write(vim.json.encode(seen))
