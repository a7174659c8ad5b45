local fortran = require("omp-acc-lsp.fortran")
local plugin = require("omp-acc-lsp")

plugin.prepare()

local function of_dumps(action)
  return function(command)
    require("omp-acc-lsp.dumps")[action](command.arguments[1])
  end
end

---@type vim.lsp.Config
return {
  cmd = { plugin.server() },
  filetypes = { "mlir", "fortran" },
  -- The server attaches when `attach` is called. Without a folder, `root_markers` decide it.
  root_dir = function(buffer, attach)
    if fortran.is_fortran(buffer) then
      fortran.when_test(buffer, attach)
    else
      attach()
    end
  end,
  -- One server handles all files, and each file finds its own `.omp-acc-lsp.toml`.
  reuse_client = function(client, config)
    return client.name == config.name and not client:is_stopped()
  end,
  root_markers = { ".omp-acc-lsp.toml", ".git" },
  capabilities = {
    experimental = { [plugin.name] = { dumps = true, previews = true, releaseStatus = true, testResults = true } },
  },
  handlers = { [plugin.name .. "/release"] = plugin.on_release },
  commands = {
    [plugin.name .. ".preview"] = function(command)
      require("omp-acc-lsp.preview").show(command.arguments[1])
    end,
    [plugin.name .. ".runTest"] = function(command, context)
      require("omp-acc-lsp.run").run(command, context)
    end,
    [plugin.name .. ".dumpDiff"] = of_dumps("diff"),
    [plugin.name .. ".dumpHistory"] = of_dumps("history"),
    [plugin.name .. ".dumpStep"] = of_dumps("step"),
    [plugin.name .. ".extract"] = of_dumps("extract"),
    [plugin.name .. ".showReferences"] = plugin.show_references,
  },
}
