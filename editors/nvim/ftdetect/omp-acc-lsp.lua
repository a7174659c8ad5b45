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

-- A pass dump may have any name. A log or plain text is MLIR once it has a header, also after `:edit` reads it again.
vim.api.nvim_create_autocmd("BufReadPost", {
  group = vim.api.nvim_create_augroup("omp-acc-lsp.dumps", {}),
  callback = function(event)
    vim.schedule(function() -- after Neovim's own detection
      local buffer = event.buf
      if vim.api.nvim_buf_is_loaded(buffer) and vim.list_contains({ "", "log", "text", "conf" }, vim.bo[buffer].filetype) then
        for _, line in ipairs(vim.api.nvim_buf_get_lines(buffer, 0, 5000, false)) do
          if vim.startswith(line, "// -----// IR Dump ") then
            vim.bo[buffer].filetype = "mlir"
            return
          end
        end
      end
    end)
  end,
})
