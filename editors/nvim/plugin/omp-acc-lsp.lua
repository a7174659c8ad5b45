-- This command is for Fortran files too, to which the server never attaches.
vim.api.nvim_create_user_command("OmpAccCompile", function(call)
  require("omp-acc-lsp.dumps").compile(call.args)
end, { nargs = "*", desc = "Compile this Fortran or MLIR file with pass dumps, and list the passes" })
