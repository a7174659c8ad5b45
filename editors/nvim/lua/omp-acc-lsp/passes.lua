-- Lets the user pick a bundled pass, a pass or pipeline of their own tool, or the translation to LLVM IR.
local name = require("omp-acc-lsp").name

local M = {}

local last_pipeline = ""

--- Runs a command of the server, and calls `done(result)` or `done(nil, reason, instead)`. Returns what cancels it.
function M.execute(buffer, command, argument, done)
  -- A restart leaves the buffer with another client.
  local client = vim.lsp.get_clients({ name = name, bufnr = buffer })[1]
  if not client then
    return done(nil, name .. " is not running")
  end
  local params, is_over = { command = ("%s.%s"):format(name, command), arguments = { argument } }, false
  local _, id = client:request("workspace/executeCommand", params, function(failure, result)
    is_over = true
    local reason = failure and failure.message or result.refusal
    done(not reason and result or nil, reason, result and result.instead)
  end, buffer)
  return function()
    if id and not is_over then
      is_over = true
      client:cancel_request(id)
    end
  end
end

local function warn(reason)
  vim.notify(reason, vim.log.levels.WARN)
end

local function list(place, done)
  M.execute(vim.uri_to_bufnr(place.uri), "listPasses", place, function(listing, reason)
    return (listing and done or warn)(listing or reason)
  end)
end

---@param choices { label: string, take: function }[]
local function choose_from(prompt, choices)
  local function label(choice)
    return choice.label
  end
  vim.ui.select(choices, { prompt = prompt, format_item = label }, function(choice)
    return choice and choice.take()
  end)
end

local function choice(label, action, ...)
  local arguments = { ... }
  return {
    label = label,
    take = function()
      action(unpack(arguments))
    end,
  }
end

local function pick_of_tool(place, done)
  list(vim.tbl_extend("force", place, { tools = true }), function(listing)
    if listing.optimizer.refusal then
      return warn(listing.optimizer.refusal)
    end
    local choices = {}
    for _, pass in ipairs(listing.passes) do
      if pass.backend == listing.optimizer.name then
        table.insert(choices, choice(pass.name .. ": " .. pass.summary, done, { { pipeline = pass.name } }))
      end
    end
    choose_from("Preview a pass of " .. listing.optimizer.name, choices)
  end)
end

local function type_pipeline(done)
  vim.ui.input({ prompt = "Pipeline: ", default = last_pipeline }, function(pipeline)
    if pipeline and vim.trim(pipeline) ~= "" then
      last_pipeline = pipeline
      done({ { pipeline = pipeline } })
    end
  end)
end

--- If the tool is missing, the item is still listed, and says what is needed.
local function needing(tool, label, ...)
  label = ("%s (%s)"):format(label, tool.name or "not found")
  return tool.name and choice(label, ...) or choice(label, warn, tool.refusal)
end

--- Says why a preview was refused, and calls `done` with the steps if the user picks one of the passes `instead`.
function M.refused(reason, instead, done)
  warn(reason)
  if instead then
    local function of_pass(pass)
      return choice(pass, done, { pass })
    end
    choose_from("Preview another pass", vim.tbl_map(of_pass, instead))
  end
end

--- Calls `done` with `steps`, or if there are none with the one that the user picks.
---@param place { uri: string, line?: integer, id?: integer }
function M.given_or_picked(steps, place, done)
  if steps and #steps > 0 then
    return done(steps)
  end
  list(place, function(listing)
    local choices = {}
    for _, is_at_cursor in ipairs({ true, false }) do
      for _, pass in ipairs(listing.passes) do
        if pass.applies and pass.atCursor == is_at_cursor then
          local label = pass.name .. (is_at_cursor and "" or " (elsewhere in the module)")
          table.insert(choices, choice(label, done, { pass.name }))
        end
      end
    end
    for _, lowering in ipairs(listing.lowerings) do
      table.insert(choices, choice(lowering.title, done, lowering.passes))
    end
    vim.list_extend(choices, {
      needing(listing.optimizer, "Pick a pass", pick_of_tool, place, done),
      needing(listing.optimizer, "Type a pipeline", type_pipeline, done),
      needing(listing.translator, "Translate to LLVM IR", done, { { translate = "llvm-ir" } }),
    })
    choose_from("Preview a pass", choices)
  end)
end

return M
