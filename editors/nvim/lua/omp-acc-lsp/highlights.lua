-- Colours for the server's tokens. The constructs should stand out from the code around them in any colour scheme.
local M = {}

local links = {
  ["typemod.keyword.defaultLibrary"] = "OmpAccConstruct",
  ["type.keyword"] = "OmpAccClause",
  ["type.method"] = "Function", -- an op of another dialect
  ["type.modifier"] = "Operator", -- its keywords
  ["type.decorator"] = "Constant", -- an attribute
  ["type.enumMember"] = "Constant",
  ["type.event"] = "Label", -- a block
  ["type.class"] = "Special", -- a privatizer, reduction, mapper or recipe
  ["type.interface"] = "Special",
  ["type.struct"] = "Special",
  ["typemod.variable.static"] = "Special", -- a global
  ["typemod.property.readonly"] = "OmpAccClauseArgument",
  ["typemod.macro.documentation"] = "SpecialComment", -- `CHECK:` and the like
}

local function colour_of(group)
  local found = vim.api.nvim_get_hl(0, { name = group, link = false })
  return found.fg ~= vim.api.nvim_get_hl(0, { name = "Normal" }).fg and found.fg and found or nil
end

--- All are defaults, so what a user or a colour scheme defines stays.
function M.link()
  -- Neovim's own scheme gives keywords the colour of plain text.
  local accent = colour_of("Keyword") or colour_of("WarningMsg") or {}
  local own = {
    OmpAccConstruct = { fg = accent.fg, ctermfg = accent.ctermfg, bold = true },
    OmpAccClause = { fg = accent.fg, ctermfg = accent.ctermfg },
    OmpAccClauseArgument = { link = "Identifier" },
  }
  for token, group in pairs(links) do
    own[("@lsp.%s.mlir"):format(token)] = { link = group }
  end
  for name, definition in pairs(own) do
    vim.api.nvim_set_hl(0, name, vim.tbl_extend("error", definition, { default = true }))
  end
end

return M
