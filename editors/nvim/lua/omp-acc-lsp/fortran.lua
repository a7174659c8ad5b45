-- Attaches to a Fortran buffer only if it is a lit test, and leaves its code to a Fortran server.
local M = {}

-- Neovim would ask us for these beside, or in place of, the other server.
local ABOUT_CODE = {
  "ormatting$",
  "/documentSymbol$",
  "/foldingRange$",
  "/inlayHint$",
  "/prepareCallHierarchy$",
  "/selectionRange$",
  "/signatureHelp$",
}

function M.is_fortran(buffer)
  return vim.api.nvim_buf_is_valid(buffer) and vim.bo[buffer].filetype == "fortran"
end

local function is_test(buffer)
  return vim.iter(vim.api.nvim_buf_get_lines(buffer, 0, -1, false)):any(function(line)
    return line:find("^%s*[!/]+%s*RUN%f[%W]") or line:find("^[Cc*]%s+RUN%f[%W]")
  end)
end

--- Calls `attach` now if the buffer is a test, or else once it is saved as one.
function M.when_test(buffer, attach)
  local group = vim.api.nvim_create_augroup("omp-acc-lsp.fortran", { clear = false })
  vim.api.nvim_clear_autocmds({ group = group, buffer = buffer })
  local function try()
    if is_test(buffer) then
      attach()
      return true -- this deletes the autocommand
    end
  end
  if not try() then
    vim.api.nvim_create_autocmd("BufWritePost", { group = group, buffer = buffer, callback = try })
  end
end

--- One client serves MLIR and Fortran, and the protocol cannot withdraw a capability for some of its buffers.
local function withhold_code_features(client)
  local supports_method = client.supports_method
  client.supports_method = function(self, method, buffer)
    local asked = type(buffer) == "table" and buffer.bufnr or buffer
    local is_withheld = type(method) == "string"
      and M.is_fortran(asked or 0)
      and vim.iter(ABOUT_CODE):any(function(pattern)
        return method:find(pattern)
      end)
    return not is_withheld and supports_method(self, method, buffer)
  end
end

function M.on_attach(client, buffer)
  if not rawget(client, "omp_acc_lsp_withholds") then
    client.omp_acc_lsp_withholds = true
    withhold_code_features(client)
  end
  -- Neovim has just set this, and `gq` would do nothing.
  local formatters = vim.lsp.get_clients({ bufnr = buffer, method = "textDocument/rangeFormatting" })
  if #formatters == 0 and vim.bo[buffer].formatexpr == "v:lua.vim.lsp.formatexpr()" then
    vim.bo[buffer].formatexpr = ""
  end
end

return M
