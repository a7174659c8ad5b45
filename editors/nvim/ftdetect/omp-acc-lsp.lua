-- flang writes `.fir` files and ClangIR `.cir` files, but FIRRTL and SPICE use those suffixes too. The first line decides.
local MLIR_STARTS = {
  "^//",
  "^module%f[%W].*{",
  "^[#!%%][%w_$.:-]+%s*=", -- an alias or a result
  '^"%l+%.[%w_.]+"%(', -- an op in generic form
  '^%l+%.[%w_.]+%s.*[@{"]', -- a declaration
}

--- Returns nothing for another language, so that the other rules for the suffix apply.
local function detect(_, buffer)
  local lines = buffer and buffer >= 0 and vim.api.nvim_buf_get_lines(buffer, 0, 100, false) or {}
  local first = vim.iter(lines):map(vim.trim):find(function(line)
    return line ~= ""
  end)
  local is_mlir = not first or vim.iter(MLIR_STARTS):any(function(start)
    return first:find(start)
  end)
  return is_mlir and "mlir" or nil
end

vim.filetype.add({ pattern = { [".*%.[cf]ir"] = detect } })
