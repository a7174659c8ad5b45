-- Nothing here excludes another ftplugin for MLIR, so `b:did_ftplugin` is left alone.
vim.bo.commentstring = "// %s"
