-- Colours for the server's tokens. The constructs should stand out from the code around them in any colour scheme.
local M = {}

local tokens = {
  ["type.keyword"] = { link = "OmpAccKeyword" }, -- omp and acc ops, and their clauses
  ["typemod.keyword.defaultLibrary"] = { bold = true }, -- the ops alone
  ["type.type"] = { link = "OmpAccType" },
  ["type.method"] = { link = "Function" }, -- an op of another dialect
  ["type.modifier"] = { link = "Operator" }, -- its keywords
  ["type.decorator"] = { link = "Constant" }, -- an attribute
  ["type.enumMember"] = { link = "Constant" },
  ["type.event"] = { link = "Label" }, -- a block
  ["type.class"] = { link = "Special" }, -- a privatizer, reduction, mapper or recipe
  ["type.interface"] = { link = "Special" },
  ["type.struct"] = { link = "Special" },
  ["typemod.variable.static"] = { link = "Special" }, -- a global
  ["typemod.property.readonly"] = { link = "Identifier" }, -- a block argument that a clause defines
  ["typemod.macro.documentation"] = { link = "SpecialComment" }, -- `CHECK:` and the like
}

-- Neovim's own scheme gives keywords and types the colour of plain text. The second group is then the fallback.
local borrowed = {
  OmpAccKeyword = { "Keyword", "WarningMsg" },
  OmpAccType = { "Type", "Comment" },
}

local function has_colour(group)
  local colour = vim.api.nvim_get_hl(0, { name = group, link = false }).fg
  return colour ~= nil and colour ~= vim.api.nvim_get_hl(0, { name = "Normal" }).fg
end

--- The tokens' groups are defaults, so what a user or a colour scheme defines for them stays.
function M.link()
  for name, groups in pairs(borrowed) do
    vim.api.nvim_set_hl(0, name, { link = has_colour(groups[1]) and groups[1] or groups[2] })
  end
  for token, definition in pairs(tokens) do
    vim.api.nvim_set_hl(0, ("@lsp.%s.mlir"):format(token), vim.tbl_extend("error", definition, { default = true }))
  end
end

return M
